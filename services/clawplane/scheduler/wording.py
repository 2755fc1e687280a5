"""What agents are told when they are sent each other's words."""

from clawplane.core import slash_commands
from clawplane.scheduler.records import Job
from clawplane.v1 import job_pb2
from clawplane.v1.job_pb2 import HandOffRequest, MessageAgentRequest

CANCELLED = "It was cancelled."
NO_SENDER = "outside the fleet"
MAX_RESULT_LENGTH = 200_000

_OUTCOMES = {
    job_pb2.JOB_STATE_DONE: "is done",
    job_pb2.JOB_STATE_FAILED: "failed",
    job_pb2.JOB_STATE_CANCELLED: "was cancelled",
    job_pb2.JOB_STATE_UNKNOWN: "has no known outcome, and may be done in part",
}


def message(asked: MessageAgentRequest, sender: str) -> str:
    if asked.HasField("when"):
        return _with_parts(f"A message that {sender} left for now.", {"Message": asked.message})
    if asked.mode != MessageAgentRequest.MODE_INTERVAL:
        lead = f"A message from {sender}. Answer briefly, with no more tools than usual."
        return f"{lead}\n\nMessage: {asked.message.strip()}"
    lead = f"A check-in from {sender}, in a thread that goes on. Give your next update or question."
    return _with_parts(lead, {"Cadence hint": asked.cadence_hint, "Message": asked.message})


def handoff(asked: HandOffRequest, sender: str, returns: bool) -> str:
    lead = f"A handoff from {sender}. The task is now yours. If it is unclear, ask one question."
    bullets = "".join(f"\n- {item.strip()}" for item in asked.deliverables if item.strip())
    parts = {
        "Task": asked.task,
        "Context": asked.context,
        "Acceptance criteria": asked.acceptance_criteria,
    }
    text = _with_parts(lead + " Your reply goes back to the sender." * returns, parts)
    return text + (f"\n\nDeliverables:{bullets}" if bullets else "")


def result(job: Job, reply: str) -> str:
    lead = f"Your handoff to {job.order.address} {_OUTCOMES[job.state]} ({job.id})."  # type: ignore[index]
    if len(reply) > MAX_RESULT_LENGTH:
        reply = f"{reply[:MAX_RESULT_LENGTH]}\n(The rest is left out.)"
    parts = {"Task": job.order.title, "Result": reply, "Reason": job.error}
    return slash_commands.defused(_with_parts(lead, parts))


def _with_parts(lead: str, parts: dict[str, str]) -> str:
    said = (f"{name}: {text.strip()}" for name, text in parts.items() if text.strip())
    return "\n\n".join((lead, *said))
