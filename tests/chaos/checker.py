"""Compares what clients were told with what can be read afterwards. It imports nothing of ours."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

_OPEN = ("queued", "running", "waiting", "pending")
_FINE = ("done", *_OPEN)
_SUPERSEDED_STREAMS = ("assistant", "thinking")


@dataclass
class Told:
    # Pairs of an id and an event, from one stream that was resumed whenever it broke.
    events: list = field(default_factory=list)
    runs: list = field(default_factory=list)
    # By idempotency key, the id in each answer.
    jobs: dict = field(default_factory=lambda: defaultdict(list))
    facts: dict = field(default_factory=dict)
    # By approval, each decision that was acknowledged.
    decisions: dict = field(default_factory=lambda: defaultdict(set))
    # The statuses that answered requests with no token and with too large a body, and each 500.
    without_token: set = field(default_factory=set)
    oversized: set = field(default_factory=set)
    failures: list = field(default_factory=list)
    # Where the stream began, and its statuses while only the gateway was away.
    first_cursor: int = 0
    stream_statuses: set = field(default_factory=set)
    # In seconds since 1970: when the schedule was disabled, and the start and end of each
    # restart of the gateway, and of each fault on the way to it.
    disabled_at: float = 0
    restarts: list = field(default_factory=list)
    breaks: list = field(default_factory=list)


@dataclass
class Found:
    """What Clawplane says at the end, and what the gateway saw."""

    events: list
    runs: list
    jobs: list
    approvals: list
    slots: list
    facts: list
    printed: str
    secrets: list
    sends: list
    # By approval, what the gateway took for its answer.
    decisions: dict
    # The type of the first event for a cursor that the log never gave out.
    beyond: str
    reply: str


def faults(told, found):
    """Each starts with the guarantee that it breaks."""
    return [f"{check.__name__}: {fault}" for check in CHECKS for fault in check(told, found)]


def durable(told, found):
    log, runs = dict(found.events), {run["runId"] for run in found.runs}
    for id_, event in told.events:
        if log.get(id_, event if _may_be_superseded(event) else None) != event:
            yield f"event {id_} is gone or has changed"
    yield from (f"run {key} is gone" for key in told.runs if key not in runs)
    jobs = {job["jobId"] for job in found.jobs}
    yield from (f"job {ids[0]} is gone" for ids in told.jobs.values() if ids[0] not in jobs)
    facts = {fact["id"]: fact["content"] for fact in found.facts}
    yield from (f"fact {id_} is gone" for id_, text in told.facts.items() if facts.get(id_) != text)


def resumed(told, found):
    ids = [id_ for id_, _ in told.events]
    yield from (f"event {b} came after {a}" for a, b in pairwise(ids) if b <= a)
    missed = {id_ for id_, _ in found.events if id_ > told.first_cursor} - set(ids)
    yield from (f"event {id_} was never sent" for id_ in sorted(missed))
    yield from ("the stream was reset" for _, e in told.events if e["type"] == "runtime.reset")
    if found.beyond != "runtime.reset":
        yield f"a cursor past the end got {found.beyond}"
    if told.stream_statuses - {200}:
        yield f"with the gateway away, the stream got {told.stream_statuses}"


def reconciled(told, found):
    for name, items in (("run", found.runs), ("job", found.jobs), ("approval", found.approvals)):
        yield from (f"a {name} is stuck: {item}" for item in items if item["state"] in _OPEN)
    sent = {send["idempotencyKey"] for send in found.sends}
    for item in (*(run for run in found.runs if not run.get("refused")), *found.jobs):
        if item["state"] == "done" and item["runId"] not in sent:
            yield f"{item['runId']} is done, and was never sent"
        elif item["state"] not in _FINE and not _is_explained(item, told, item["runId"] in sent):
            yield f"no fault explains {item}"
    results = Counter(job["chain"]["parentJobId"] for job in found.jobs if job["kind"] == "result")
    for job_id in (job["jobId"] for job in found.jobs if job["kind"] == "handoff"):
        if results[job_id] != 1:
            yield f"handoff {job_id} has {results[job_id]} results"


def ended_once(told, found):
    """A key is free again after its run was refused."""
    lives = defaultdict(str)
    for _, event in found.events:
        if event["type"] in ("run.started", "run.ended"):
            end = "r" if event.get("refused") else "e"
            lives[event["runId"]] += "s" if event["type"] == "run.started" else end
    for run_id, life in lives.items():
        if life.replace("sr", "") not in ("se", ""):
            yield f"run {run_id} went {life}"
    for run in found.runs:
        if (run["state"], run["message"][:2]) == ("done", "Hi") and run["text"] != found.reply:
            yield f"run {run['runId']} is done with {run['text']!r}"
    changes = (event for _, event in found.events if event["type"] == "job.changed")
    ends = Counter(event["jobId"] for event in changes if event["state"] not in _OPEN)
    yield from (
        f"job {j['jobId']} ended {ends[j['jobId']]} times"
        for j in found.jobs
        if ends[j["jobId"]] != 1
    )


def idempotent(told, found):
    yield from (f"key {key} made jobs {ids}" for key, ids in told.jobs.items() if len(set(ids)) > 1)
    for what, values in {
        "key": (send["idempotencyKey"] for send in found.sends),
        "message": (send["message"] for send in found.sends if send["message"] != "Hi slot"),
        "fact": (fact["content"] for fact in found.facts),
        "slot": (slot["at"] for slot in found.slots),
    }.items():
        yield from (f"{what} {v!r} came {n} times" for v, n in Counter(values).items() if n > 1)
    times = sorted(_seconds(slot["at"]) for slot in found.slots)
    yield from (f"no slot follows {a}" for a, b in pairwise(times) if b - a > 1.001)
    if told.disabled_at - times[-1] > 2:
        yield f"the schedule stopped {told.disabled_at - times[-1]:.0f} s early"


def answered_once(told, found):
    final = {approval["id"]: approval["decision"] for approval in found.approvals}
    for id_, decisions in told.decisions.items():
        if decisions != {final.get(id_)}:
            yield f"approval {id_} was acknowledged as {decisions}, and is {final.get(id_)}"
    for id_, decision in final.items():
        if decision and (taken := found.decisions.get(id_)) != decision:
            yield f"approval {id_} shows as {decision}, and the gateway has {taken}"


def closed(told, found):
    if told.without_token - {401, 429}:
        yield f"a request with no token got {told.without_token}"


def secret(told, found):
    said = f"{found.events} {found.runs} {found.jobs} {found.printed}"
    yield from ("a secret was shown" for secret in found.secrets if secret in said)


def bounded(told, found):
    if told.oversized - {413}:
        yield f"too large a body got {told.oversized}"
    yield from (f"a request failed unexpectedly: {body}" for body in told.failures)
    if "Traceback" in found.printed:
        yield f"something failed unexpectedly: {found.printed.partition('Traceback')[2][:3000]}"


CHECKS = (
    durable,
    resumed,
    reconciled,
    ended_once,
    idempotent,
    answered_once,
    closed,
    secret,
    bounded,
)


def _may_be_superseded(event):
    payload = event.get("payload") or {}
    return payload.get("state") == "delta" or payload.get("stream") in _SUPERSEDED_STREAMS


def _is_explained(item, told, arrived):
    """The gateway restarted in it, or the way there broke between its storing and its sending."""
    start, end = _seconds(item["startedAt"] or item["endedAt"]), _seconds(item["endedAt"])
    cut_off = item["state"] in ("interrupted", "unknown") and not arrived
    return any(start <= over and began <= end for began, over in told.restarts) or (
        cut_off and any(began - 2 <= start <= over for began, over in told.breaks)
    )


def _seconds(time):
    return datetime.fromisoformat(time).timestamp()
