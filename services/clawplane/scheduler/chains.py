"""Messages and handoffs between agents, and the limits on where they lead. No I/O."""

from typing import NamedTuple

from msgspec.structs import replace

from clawplane.core.errors import Forbidden, InvalidArgument, NotFound
from clawplane.scheduler import jobs, schedules, wording
from clawplane.scheduler.records import Chain, Heard, Job, Order, Schedule, Tally
from clawplane.scheduler.timing import Timing
from clawplane.scheduler.transaction import Transaction
from clawplane.v1 import job_pb2

MAX_DEPTH = 8
MAX_MESSAGES = 50

_USUAL_RUNS, _MOST_RUNS = 100, 100_000
# An agent's program may pass a message on just after the run that it came in has ended.
_JUST_ENDED_MS = 10_000


class Letter(NamedTuple):
    job_id: str
    order: Order
    text: str
    # None leaves it to be worked out, and empty means that there is none.
    parent_id: str | None


def send(tx: Transaction, letter: Letter, returns: bool = False) -> tuple[Job, bool]:
    """Also returns whether the job was there already. If it `returns`, a result will go back."""
    if first := tx.get(Job, letter.job_id):
        return first, True
    order, (running, ended) = letter.order, _causes(tx, letter)
    # Of several, the one that is nearest its limit, so that other work cannot hide a loop.
    parent = _deepest([*running, *ended])
    if returns and not order.return_to:
        asker = _deepest(running) or parent
        inherits = asker and asker.order.address == order.source
        main = schedules.session_of(order.source.partition("/")[2], "")
        order = replace(order, return_to=asker.order.session_key if asker and inherits else main)
    chain, count = _link(tx, letter, parent)
    jobs.require_room(tx)
    jobs.write(tx, order.text_id, letter.text)
    order = replace(order, chain=chain)
    if fault := _fault_of(chain, count):
        # The sender is told in the answer. A result would wake it, and so feed the loop.
        stopped = {"state": job_pb2.JOB_STATE_FAILED, "error": fault, "ended_at": tx.now}
        order = replace(order, return_to="", schedule_id="")
        return jobs.add(tx, letter.job_id, order, **stopped), False  # type: ignore[arg-type]
    return jobs.add(tx, letter.job_id, order), False


def send_again_and_again(
    tx: Transaction, letter: Letter, when: Timing, max_runs: int
) -> tuple[Job, bool]:
    schedule_id = letter.job_id.replace("job", "interval")
    job, repeated = send(tx, letter._replace(order=replace(letter.order, schedule_id=schedule_id)))
    if job.live and not repeated:
        schedule = _schedule(tx, schedule_id, job.order, when, max_runs, "Interval message")
        schedules.save(tx, replace(schedule, last_job_id=job.id, runs=1))
    return job, repeated


def send_later(tx: Transaction, letter: Letter, when: Timing, max_runs: int) -> Schedule:
    schedule_id = letter.job_id.replace("job", "later")
    if first := tx.get(Schedule, schedule_id):
        return first
    running, ended = _causes(tx, letter)
    chain, count = _link(tx, letter, _deepest([*running, *ended]))
    if fault := _fault_of(chain, count):
        raise Forbidden(fault)
    jobs.write(tx, letter.order.text_id, letter.text)
    order, most = replace(letter.order, chain=chain), max_runs if when.cron or when.every_ms else 1
    schedule = _schedule(tx, schedule_id, order, when, most, "Message")
    return schedules.save(tx, replace(schedule, delete_after_run=True))


def cancel(tx: Transaction, job_id: str) -> None:
    job = jobs.require(tx, job_id)
    jobs.cancel(tx, job)
    schedule = tx.get(Schedule, job.order.schedule_id)
    if schedule and job.order.kind == job_pb2.JOB_KIND_MESSAGE:
        schedules.remove(tx, schedule)


def _link(tx: Transaction, letter: Letter, parent: Job | None) -> tuple[Chain, int]:
    """Its place in a chain, and how many messages that has with it."""
    order = letter.order
    if parent is None:
        return Chain(letter.job_id, tuple(filter(None, (order.source, order.address))), depth=1), 0
    above = parent.order.chain or Chain(parent.id, (parent.order.address,))
    chain = Chain(above.id, (*above.agents, order.address), parent.id, above.depth + 1)
    tally = tx.get(Tally, chain.id) or Tally(chain.id, 0, int(above.depth > 0))
    return chain, tx.put(replace(tally, count=tally.count + 1)).count


def _schedule(
    tx: Transaction, schedule_id: str, order: Order, when: Timing, max_runs: int, sort: str
) -> Schedule:
    """Each of its runs is a message of its chain. The first has been counted."""
    if max_runs > _MOST_RUNS:
        raise InvalidArgument(f"maxRuns must be at most {_MOST_RUNS:,}.", field="maxRuns")
    most, chain = max_runs or _USUAL_RUNS, order.chain
    if chain and chain.parent and (tally := tx.get(Tally, chain.id)):
        most = min(most, 1 + MAX_MESSAGES - tally.count)
        tx.put(replace(tally, count=tally.count + most - 1))
    name = f"{sort} from {order.source or wording.NO_SENDER}"
    return replace(schedules.new(tx, schedule_id, order, when), name=name, max_runs=most)


def _causes(tx: Transaction, letter: Letter) -> tuple[list[Job], list[Job]]:
    """The jobs that may have led to it: those that are named or running, and any just ended."""
    if letter.parent_id:
        if parent := tx.get(Job, letter.parent_id):
            return [parent], []
        raise NotFound(f"There is no job {letter.parent_id!r}.", field="parentJobId")
    if letter.parent_id == "" or not (source := letter.order.source):
        return [], []
    running = list(map(tx.board.job, tx.board.running.get(tuple(source.split("/", 1)), ())))
    if (heard := tx.get(Heard, source)) and tx.now - heard.at < _JUST_ENDED_MS:
        return running, [jobs.require(tx, heard.job_id)]
    return running, []


def _deepest(some: list[Job]) -> Job | None:
    return max(some, key=lambda job: job.order.chain.depth if job.order.chain else 0, default=None)


def _fault_of(chain: Chain, count: int) -> str:
    if chain.depth > MAX_DEPTH:
        ring = " It goes round in a ring." * (chain.agents[-1] in chain.agents[:-1])
        path = " → ".join(chain.agents)
        return f"The chain was stopped at its depth limit of {MAX_DEPTH}: {path}.{ring}"
    if count > MAX_MESSAGES:
        return f"The chain was stopped at its limit of {MAX_MESSAGES} messages."
    return ""
