"""What the scheduler stores. A record never changes: a new one takes its key.

Times are milliseconds since 1970, with zero for none. States are the protos' numbers.
"""

from typing import ClassVar

import msgspec

from clawplane.core.fields import words_of
from clawplane.scheduler.timing import Timing
from clawplane.v1 import job_pb2, schedule_pb2

OPEN_STATES = (job_pb2.JOB_STATE_QUEUED, job_pb2.JOB_STATE_RUNNING)
STATE_WORDS = words_of(job_pb2.JobState.DESCRIPTOR)


class Record(msgspec.Struct, frozen=True, omit_defaults=True, gc=False, tag=str.lower):
    # Every record of its class is held in memory, so one that is not there does not exist.
    always_live: ClassVar[bool] = False

    id: str
    # Unique and rising. It orders the lists.
    number: int

    @classmethod
    def key_of(cls, id_: str) -> str:
        return f"{cls.__struct_config__.tag}:{id_}"

    @property
    def key(self) -> str:
        return self.key_of(self.id)

    @property
    def live(self) -> bool:
        return self.always_live

    @property
    def lists(self) -> tuple[str, ...]:
        return ()


class Text(Record, frozen=True):
    """A message. It is apart from its job, so that a long queue takes little memory."""

    text: str


class Chain(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    agents: tuple[str, ...]
    parent: str = ""
    depth: int = 0


class Order(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What a job is made from."""

    profile: str
    agent_id: str
    # Empty, in a schedule, gives each job a new session.
    session_key: str
    text_id: str
    timeout_ms: int
    kind: int = job_pb2.JOB_KIND_PLAIN
    schedule_id: str = ""
    source: str = ""
    chain: Chain | None = None
    # For a handoff: the source's session that gets the result, and the start of the task.
    return_to: str = ""
    title: str = ""
    deliver_to: str = ""
    approver: str = ""
    reference: str = ""
    attachment_ids: tuple[str, ...] = ()

    @property
    def address(self) -> str:
        return f"{self.profile}/{self.agent_id}"


class Job(Record, frozen=True):
    order: Order
    created_at: int
    # In its session's queue.
    place: int
    state: int = job_pb2.JOB_STATE_QUEUED
    attempts: int = 0
    # The attempts since a person last asked for it.
    tries: int = 0
    error: str = ""
    run_id: str = ""
    started_at: int = 0
    ended_at: int = 0
    # While it is queued, the end of a wait. While it runs, the end of its lease.
    due_at: int = 0
    # The log has been seen to hold its run.
    traced: bool = False
    # Why and since when its run is to be stopped.
    stop: int = 0
    stop_at: int = 0
    # The slot that it is for, until that has its record, and how long it can wait.
    slot_at: int = 0
    start_by: int = 0
    result_job_id: str = ""

    @property
    def live(self) -> bool:
        return self.state in OPEN_STATES

    @property
    def lists(self) -> tuple[str, ...]:
        order = self.order
        filters = (
            f"state:{STATE_WORDS[self.state]}",
            f"agent:{order.address}",
            f"profile:{order.profile}",
            order.chain and f"chain:{order.chain.id}",
            order.chain and "chained",
            order.schedule_id and f"schedule:{order.schedule_id}",
        )
        return ("jobs", *(f"jobs:{name}" for name in filters if name))


class Schedule(Record, frozen=True):
    always_live = True

    order: Order
    name: str
    timing: Timing
    created_at: int
    updated_at: int
    catch_up_ms: int
    overlap: int = schedule_pb2.OVERLAP_SKIP
    enabled: bool = True
    max_runs: int = 0
    runs: int = 0
    # Its next slot.
    due_at: int = 0
    # Of each outcome, in the enum's order.
    counts: tuple[int, ...] = (0, 0, 0, 0)
    last_job_id: str = ""
    delete_after_run: bool = False
    # For OpenClaw Studio's routes.
    description: str = ""

    @property
    def lists(self) -> tuple[str, ...]:
        order = self.order
        return (
            "schedules",
            f"schedules:agent:{order.address}",
            f"schedules:profile:{order.profile}",
        )


class Slot(Record, frozen=True):
    schedule_id: str
    agent_id: str
    at: int
    outcome: int
    reason: str = ""
    job_id: str = ""

    @property
    def lists(self) -> tuple[str, ...]:
        return (f"slots:{self.schedule_id}",)


class Tally(Record, frozen=True):
    """The messages and handoffs of a chain, under the id of its first job."""

    count: int


class Heard(Record, frozen=True):
    """The last job of a chain that an agent finished, under the agent's address."""

    job_id: str
    at: int


LIVE_LISTS = ("jobs:state:queued", "jobs:state:running", "schedules")

encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(Text | Job | Schedule | Slot | Tally | Heard).decode
