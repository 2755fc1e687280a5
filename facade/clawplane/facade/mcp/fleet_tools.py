"""The tools by which an agent reaches others, as calls of the scheduler."""

from fnmatch import fnmatchcase
from typing import Any

from clawplane.core import tools
from clawplane.core.errors import Forbidden, InvalidArgument, TooLarge
from clawplane.core.openclaw import Json
from clawplane.facade.mcp.acting import Acting
from clawplane.v1 import agent_pb2, job_pb2, schedule_pb2

# Under the minute after which MCP clients give up.
_WAIT_MS = 45_000
_MOST_LISTED = 200
_MOST_SCHEDULES = 50


async def _list(acting: Acting, asked: tools.ListAgents) -> Json:
    listed = (await acting.call(agent_pb2.ListAgentsRequest, {"limit": 5000}))["agents"]
    agents = [
        {"agent": address, "name": agent["name"], "state": agent["state"]}
        for agent in listed
        if _may_reach(acting, address := f"{agent['profile']}/{agent['agentId']}".lower())
        and address != acting.agent
    ]
    return {"agents": agents[:_MOST_LISTED], "has_more": len(agents) > _MOST_LISTED}


async def _message(acting: Acting, asked: tools.MessageAgent) -> Json:
    fields = {**await _envelope(acting, asked.agent), "message": asked.message}
    return _receipt(await acting.call(job_pb2.MessageAgentRequest, fields))


async def _hand_off(acting: Acting, asked: tools.HandOff) -> Json:
    fields = await _envelope(acting, asked.agent) | {
        "task": asked.task,
        "context": asked.context,
        "deliverables": asked.deliverables,
        "acceptanceCriteria": asked.acceptance_criteria,
        "sourceThread": acting.caller.session_key,
    }
    receipt = _receipt(await acting.call(job_pb2.HandOffRequest, fields))
    if acting.agent:
        return {**receipt, "note": "Its result will come to you as a new message."}
    # There is no one agent for the result to go back to.
    waited = {"jobId": receipt["job_id"], "waitMs": _WAIT_MS}
    job = (await acting.call(job_pb2.GetJobRequest, waited))["job"]
    note = {} if job["endedAt"] else {"note": "It is still going. Its result will not reach you."}
    return {**receipt, "state": job["state"], "result": job["text"], "error": job["error"], **note}


async def _schedule(acting: Acting, asked: tools.ScheduleMessage) -> Json:
    own = asked.agent.lower() in ("", acting.agent)
    if own and not acting.agent:
        raise InvalidArgument("This token is not one agent's, so give an agent.")
    when = {"at": asked.at, "every": asked.every, "cron": asked.cron, "timezone": asked.timezone}
    fields = await _envelope(acting, acting.agent if own else asked.agent, checked=not own) | {
        "message": asked.message,
        "when": when,
        "maxRuns": asked.max_runs,
        "thread": acting.caller.session_key * own,
    }
    query = {"agentId": fields["targetAgentId"], "limit": _MOST_SCHEDULES}
    if (await acting.call(schedule_pb2.ListSchedulesRequest, query))["nextPageToken"]:
        raise TooLarge(f"That agent has over {_MOST_SCHEDULES} schedules already.")
    made = {"id": (await acting.call(job_pb2.MessageAgentRequest, fields))["scheduleId"]}
    schedule = (await acting.call(schedule_pb2.GetScheduleRequest, made))["schedule"]
    return {"schedule_id": made["id"], "runs": schedule["maxRuns"], "next": schedule["nextTimes"]}


async def _envelope(acting: Acting, target: str, checked: bool = True) -> Json:
    caller, target = acting.caller, target.strip().lower()
    if "/" not in target:
        raise InvalidArgument("agent must be an address, as list_agents gives it.")
    if checked and not _may_reach(acting, target):
        raise Forbidden(f"{caller.agent} may not message {target}.")
    envelope = {"targetAgentId": target, "sourceAgentId": acting.agent}
    if acting.agent:
        return envelope
    label = {"sourceLabel": caller.agent or caller.name}
    return {**envelope, **label, "parentJobId": await _deepest_job(acting)}


async def _deepest_job(acting: Acting) -> str:
    """A gateway does not say which agent calls. So that no loop escapes its chain's limits, the
    call counts as part of the deepest chain that any of its agents is working on."""
    if not acting.caller.agent:
        return ""
    query = {"profile": acting.caller.agent, "state": "running", "limit": 200}
    jobs = (await acting.call(job_pb2.ListJobsRequest, query))["jobs"]
    deepest = max(jobs, key=lambda job: job.get("chain", {}).get("depth", 0), default=None)
    return deepest["jobId"] if deepest else ""


def _may_reach(acting: Acting, address: str) -> bool:
    return any(fnmatchcase(address, pattern) for pattern in acting.wiring.may_message)


def _receipt(answer: Json) -> Json:
    if answer["state"] == "failed":
        raise Forbidden(answer["error"])
    return {"job_id": answer["jobId"]}


HANDLERS: dict[type[tools.Tool], Any] = {
    tools.ListAgents: _list,
    tools.MessageAgent: _message,
    tools.HandOff: _hand_off,
    tools.ScheduleMessage: _schedule,
}
