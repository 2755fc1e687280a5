"""Follows one run in a sandbox. Only what is read here gets from its gateway into the log."""

import asyncio
import hashlib
import uuid
from contextlib import suppress

import msgspec

from clawplane.adapter.direct.engine import Failure, Lost, Stopped
from clawplane.adapter.direct.engines import attached, web
from clawplane.adapter.direct.questions import DENY, ONCE, WAIT_SECONDS
from clawplane.adapter.direct.turn import Turn
from clawplane.adapter.gateway import frames
from clawplane.adapter.managed import passes, reply_files
from clawplane.adapter.managed.passes import Passes
from clawplane.adapter.managed.sandbox import Events, Sandbox
from clawplane.core import addresses, openclaw, parts, tool_policy
from clawplane.core.errors import GatewayDisconnected, GatewayTimeout, PlaneError
from clawplane.core.tasks import background

_MOST_STEPS = 5000
_MAX_NAME_LENGTH, _MAX_ERROR_LENGTH = 200, 2000
_MAX_IMAGE_BYTES = 5 * 2**20
_ABORT_SECONDS = 3


class _Data(openclaw.StreamData):
    args: object = None
    result: msgspec.Raw = msgspec.Raw(b"")
    media_urls: list[str] | None = None
    kind: str | None = None
    progress_text: str | None = None


class _Streamed(openclaw.Shape):
    stream: str
    data: _Data
    session_id: str | None = None


class _Sent(openclaw.Shape):
    status: str | None = None
    aborted: bool | None = None


class ManagedRun:
    def __init__(self, turn: Turn, sandbox: Sandbox, all_passes: Passes) -> None:
        assert sandbox.gateway
        # Its gateway has said that it is, or never began it.
        self.over = True
        self._turn = turn
        self._sandbox = sandbox
        self._gateway = sandbox.gateway
        self._passes = all_passes
        name = hashlib.sha256(f"{turn.session_key}/{turn.session.resets}".encode()).hexdigest()
        self._names = {"sessionKey": addresses.session_key("main", name[:24])}
        self._id = str(uuid.uuid4())
        self._begun = False
        self._steps = 0
        self._thought = ""
        self._files: list[str] = []

    async def play(self, message: str) -> None:
        async with self._sandbox.following(self._names["sessionKey"], self._id) as events:
            with self._passes.opened(self._sandbox.pass_, self._turn):
                self.over, self._turn.stop = False, self._abort
                if await self._send(message):
                    await self._follow(events)

    async def _send(self, message: str) -> bool:
        """Returns whether events will follow."""
        images = [
            {"fileName": file.file_name, "mimeType": file.mime_type, "content": file.content}
            for file in self._turn.files
            if file.mime_type in attached.IMAGES and len(file.content) <= _MAX_IMAGE_BYTES
        ]
        params = {**self._names, "message": message, "idempotencyKey": self._id, "deliver": False}
        try:
            payload = await self._gateway.link.request(
                "chat.send", params | ({"attachments": images} if images else {}), 120
            )
        except GatewayDisconnected:
            return True  # the last of them is the sandbox's end, with its reason
        except GatewayTimeout:
            raise Lost("Its sandbox did not take the message in time.") from None
        except PlaneError as error:
            self.over = True
            raise Failure(error.message[:_MAX_ERROR_LENGTH]) from None
        # The message was a word for "stop".
        self.over = (openclaw.read(payload, _Sent) or _Sent()).aborted is not None
        return not self.over

    async def _follow(self, events: Events) -> None:
        clock, patience = asyncio.get_running_loop().time, WAIT_SECONDS + 2 * web.SILENCE_SECONDS
        try:
            async with asyncio.timeout(patience) as silence, background() as group:
                while not self.over:
                    if (frame := await events.get()) is None:
                        raise Lost(f"Its sandbox ended. {self._sandbox.reason}")
                    silence.reschedule(clock() + patience)
                    self._sandbox.pass_.last = self._turn
                    self._take(frame, group)
        except TimeoutError:
            raise Lost(f"Its sandbox said nothing for {patience:g} seconds.") from None

    def _take(self, frame: frames.Frame, group: asyncio.TaskGroup) -> None:
        if frame.event == "chat":
            self._take_chat(openclaw.read(frame.payload, openclaw.Chat) or openclaw.Chat())
        elif frame.event == "agent":
            if streamed := openclaw.read(frame.payload, _Streamed):
                self._take_stream(streamed)
        elif (asked := openclaw.read(frame.payload, openclaw.Approval)) and asked.request:
            self._count()
            group.create_task(self._decide(asked.id, asked.request))

    def _take_chat(self, chat: openclaw.Chat) -> None:
        voice = self._turn.voice
        self.over = chat.state in ("final", "aborted", "error")
        if chat.state == "error":
            raise Failure((chat.error_message or "OpenClaw gave no reason.")[:_MAX_ERROR_LENGTH])
        if chat.state == "final" and not (
            chat.text or self._begun or self._turn.message[:1] == "/"
        ):
            self.over = False
            raise Lost("OpenClaw was busy with work of its own, and did not answer.")
        if chat.text or self._files:
            files = self._files * (chat.state == "final")
            voice.thoughts.flush()
            voice.reply.replace(reply_files.named(chat.text, files, self._sandbox.name))
        if chat.state == "aborted":
            raise Stopped

    def _take_stream(self, streamed: _Streamed) -> None:
        voice, doing = self._turn.voice, self._sandbox.pass_.turns[self._turn]
        stream, data, tools = streamed.stream, streamed.data, doing.tools
        doing.session = streamed.session_id or doing.session
        self._begun |= stream == "lifecycle"
        name = (data.name or "")[:_MAX_NAME_LENGTH]
        call_id = (data.tool_call_id or "")[:_MAX_NAME_LENGTH]
        if stream == "assistant":
            self._files = data.media_urls or self._files
        elif stream == "thinking" and data.text:
            if not data.text.startswith(self._thought):
                voice.thoughts.part()
            voice.thoughts.add(data.text.removeprefix(self._thought))
            self._thought = data.text
        elif (data.kind, data.phase) == ("preamble", "end") and data.progress_text:
            self._count()
            voice.aside(data.progress_text)
        elif (stream, data.phase) == ("tool", "start"):
            self._count()
            tools.append(name)
            voice.tool_started(call_id, name, data.args)
        elif (stream, data.phase) == ("tool", "result") and name in tools:
            tools.remove(name)
            voice.tool_ended(call_id, name, parts.tool_result(data.result), bool(data.is_error))

    def _count(self) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise Failure(f"It has taken {_MOST_STEPS:,} steps, which is the limit.")

    async def _decide(self, id_: str, asked: openclaw.Command) -> None:
        pass_, command = self._sandbox.pass_, asked.command or ""
        verdict = tool_policy.verdict(pass_.granted.tools, command[: passes.LONGEST_ASKED + 1])
        if len(command) > passes.LONGEST_ASKED or verdict == "ask":
            allowed = not await passes.ask(self._turn, command, asked.cwd and asked.cwd[:1000])
        elif not (allowed := verdict == "allow"):
            self._passes.refuse(pass_, command, "The agent's [tools] table does not allow it.")
        with suppress(PlaneError):  # then the run is over, or about to be
            answer = {"id": id_, "decision": ONCE if allowed else DENY}
            await self._gateway.link.request("exec.approval.resolve", answer)

    async def _abort(self) -> None:
        with suppress(PlaneError):
            params = {**self._names, "runId": self._id}
            await self._gateway.link.request("chat.abort", params, _ABORT_SECONDS)
