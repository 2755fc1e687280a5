"""`clawplane chat`."""

import asyncio
import os
import select
import sys
import termios
import uuid
from contextlib import suppress
from typing import Annotated

import typer

from clawplane.cli import output, remote
from clawplane.cli.flags import Text, command, flag, text_of
from clawplane.cli.plane import Plane
from clawplane.cli.screen import Screen
from clawplane.core import addresses, codec
from clawplane.core.client import Client, all_pages
from clawplane.core.errors import InvalidArgument, NotFound, PlaneError
from clawplane.core.tasks import background
from clawplane.v1 import approval_pb2, run_pb2
from clawplane.v1.agent_pb2 import Agent, ListAgentsRequest, ListAgentsResponse
from clawplane.v1.approval_pb2 import Approval, ResolveApprovalRequest, ResolveApprovalResponse
from clawplane.v1.event_pb2 import WatchRunRequest, WatchRunResponse
from clawplane.v1.status_pb2 import STATUS_CONNECTING, GetSummaryRequest, GetSummaryResponse

app = typer.Typer()

_ANSWERS = {
    **dict.fromkeys(("y", "yes"), approval_pb2.DECISION_ALLOW_ONCE),
    **dict.fromkeys(("a", "always"), approval_pb2.DECISION_ALLOW_ALWAYS),
    **dict.fromkeys(("", "n", "no"), approval_pb2.DECISION_DENY),
}


@command(app)
def chat(
    plane: Plane,
    agent: Annotated[
        str, typer.Argument(help="profile/agentId, or an id on the default profile.")
    ] = "",
    message: Text = None,
    session: Annotated[str, flag("session", "A session other than the agent's main one.")] = "",
) -> None:
    """Talk to an agent. Replies stream, approvals are asked about, and Ctrl-C stops a reply."""
    found = plane.run(_find_agent, agent)
    if session:
        is_key = addresses.agent_of(session) == found.agent_id.lower()
        found.session_key = session if is_key else addresses.session_key(found.agent_id, session)
    if not any(message or ()) and sys.stdin.isatty():
        _converse(plane, found)
    elif not (text := text_of(message)).strip():
        raise InvalidArgument("There is no message to send.")
    elif not plane.run(_exchange, found, text, plane.json):
        raise typer.Exit(1)


def _converse(plane: Plane, agent: Agent) -> None:
    import readline  # noqa: F401  (gives `input` editing and history)

    output.note(
        f"Talking to {agent.profile}/{agent.agent_id}. Ctrl-C stops a reply; Ctrl-D leaves."
    )
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if (text := input("> ")).strip():
                try:
                    plane.run(_exchange, agent, text_of([text]), plane.json)
                except PlaneError as error:
                    output.note(error.explained)
                except KeyboardInterrupt:
                    continue
    print()


async def _find_agent(client: Client, address: str) -> Agent:
    profile, agent_id = addresses.split_address("", address)
    while True:  # a first attempt to connect has an outcome within seconds
        status = await client.call(GetSummaryRequest(profile=profile), GetSummaryResponse)
        if status.summary.status != STATUS_CONNECTING:
            break
        await asyncio.sleep(0.05)
    agents = (await all_pages(client, ListAgentsRequest(), ListAgentsResponse)).agents
    for agent in agents:
        if agent.profile == status.profile and agent_id.lower() in ("", agent.agent_id.lower()):
            return agent
    if status.freshness.stale:
        cause = f"{status.error} {status.remedy}".strip()
        raise NotFound(f"The profile {status.profile!r} is not connected.", remedy=cause)
    if " " in address:
        raise NotFound(
            f"There is no agent {address!r}.",
            remedy="The agent comes before the message. `clawplane agents` lists them.",
        )
    meant = [agent for agent in agents if agent.profile == address] or agents
    known = ", ".join(f"{agent.profile}/{agent.agent_id}" for agent in meant[:20])
    raise NotFound(f"There is no agent {status.profile}/{agent_id}.", remedy=f"Try: {known}.")


async def _exchange(client: Client, agent: Agent, text: str, as_json: bool) -> bool:
    """Returns whether the agent answered."""
    request = run_pb2.SendMessageRequest(
        profile=agent.profile,
        session_key=agent.session_key,
        message=text,
        idempotency_key=str(uuid.uuid4()),
    )
    run_id, screen = request.idempotency_key, Screen(quiet=as_json)
    try:
        await client.call(request, run_pb2.SendMessageResponse)
        while (run := await _watch(client, agent.profile, run_id, screen)).merged_into:
            screen.note("The agent was busy, and answers this as part of its current reply.")
            run_id = run.merged_into
    except asyncio.CancelledError:  # Ctrl-C
        stop = run_pb2.AbortRunRequest(
            profile=agent.profile, session_key=agent.session_key, run_id=run_id
        )
        stopped = await client.call(stop, run_pb2.AbortRunResponse)
        await _deny_what_is_left(client, agent, run_id)
        screen.note("Stopped." if stopped.run_ids else "It had already ended.")
        raise
    screen.show(run.text)
    screen.end_line()
    if as_json:
        output.print_json(run)
    elif run.state != run_pb2.RUN_STATE_DONE:
        screen.note(f"The run ended as {codec.to_json(run)['state']}. {run.error}".strip())
    return run.state == run_pb2.RUN_STATE_DONE


async def _deny_what_is_left(client: Client, agent: Agent, run_id: str) -> None:
    query = approval_pb2.ListApprovalsRequest(
        profile=agent.profile, agent_id=agent.agent_id, state=approval_pb2.APPROVAL_STATE_PENDING
    )
    for approval in (await client.call(query, approval_pb2.ListApprovalsResponse)).approvals:
        if approval.run_id == run_id:
            await _answer(client, approval, approval_pb2.DECISION_DENY)


async def _answer(client: Client, approval: Approval, decision: approval_pb2.Decision) -> None:
    request = ResolveApprovalRequest(profile=approval.profile, id=approval.id, decision=decision)
    await client.call(request, ResolveApprovalResponse)


async def _watch(client: Client, profile: str, run_id: str, screen: Screen) -> run_pb2.Run:
    request, run = WatchRunRequest(profile=profile, run_id=run_id), run_pb2.Run()
    questions: dict[str, asyncio.Task[None]] = {}
    keyboard = asyncio.Lock()
    async with background() as group:
        async for response in remote.resuming(client, lambda: request, WatchRunResponse):
            for event in response.events:
                request.after_id = event.id
                approval = event.gateway_event.approval
                if approval.state == approval_pb2.APPROVAL_STATE_PENDING:
                    questions[approval.id] = group.create_task(
                        _ask(client, approval, screen, keyboard)
                    )
                elif question := questions.pop(approval.id or event.approval_expired.id, None):
                    question.cancel()
                    screen.note(f"[{codec.to_json(approval)['state'] or 'expired'}]")
                else:
                    screen.show_event(event.gateway_event)
            run = response.run
    return run


async def _ask(client: Client, approval: Approval, screen: Screen, keyboard: asyncio.Lock) -> None:
    offered = {word: d for word, d in _ANSWERS.items() if d in approval.allowed_decisions}
    async with keyboard:
        screen.note(f"The agent wants to run: {approval.command}")
        if sys.stdin.isatty():
            termios.tcflush(sys.stdin, termios.TCIFLUSH)  # what was typed before is no answer
        while True:
            screen.prompt("Allow? [y/N/always] " if "a" in offered else "Allow? [y/N] ")
            answer = await _read_line()
            if answer is None:
                screen.note(f"Waiting. Answer with: clawplane approvals allow {approval.id}")
                return
            screen.answered()
            if decision := offered.get(answer.strip().lower()):
                break
    try:
        await _answer(client, approval, decision)
    except PlaneError as error:
        screen.note(f"{error.message} {error.remedy} See `clawplane approvals`.")


async def _read_line() -> str | None:
    """Can be cancelled, for when the approval is answered elsewhere. None at the end of input."""
    typed = b""
    while not typed.endswith(b"\n"):
        # An event loop cannot watch a file or /dev/null, and standard input may be either.
        while not select.select([sys.stdin], [], [], 0)[0]:  # noqa: ASYNC110
            await asyncio.sleep(0.03)
        if not (byte := os.read(sys.stdin.fileno(), 1)):
            break
        typed += byte
    return typed.decode(errors="replace") or None
