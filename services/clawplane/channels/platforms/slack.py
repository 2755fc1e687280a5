"""Slack, by Socket Mode or the Events API."""

import html
import re
import time
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import parse_qsl

import msgspec
from websockets import ConnectionClosed, WebSocketException
from websockets.asyncio.client import connect

from clawplane.channels.heard import Clicked, File, Heard, Said
from clawplane.channels.pacer import Limit
from clawplane.channels.platforms.platform import Button, Keep, Platform, require_same, signature
from clawplane.channels.refusals import Doubt, Later, Refused, repeatable
from clawplane.channels.spans import Span, marked
from clawplane.core import openclaw
from clawplane.core.chats import Chat
from clawplane.core.errors import Unauthenticated
from clawplane.core.openclaw import Json
from clawplane.v1.channel_pb2 import ReceiveWebhookRequest
from clawplane.v1.file_pb2 import Attachment

_SKEW_SECONDS = 300
_SUBTYPES = ("", "file_share", "thread_broadcast")
# Nothing in the text is taken for a name, and no address that a model wrote is fetched.
_TEXT: Json = {"parse": "none", "link_names": False, "unfurl_links": False, "unfurl_media": False}
_PASSING = ("ratelimited", "rate_limited", "service_unavailable", "request_timeout")
_DOUBTFUL = ("internal_error", "fatal_error")
_LINK = re.compile(r"<(\w+:[^<>|]*)(?:\|([^<>]*))?>")


class _File(msgspec.Struct):
    name: str = "file"
    mimetype: str = ""
    size: int = 0
    url_private_download: str = ""


class _Event(msgspec.Struct):
    type: str = ""
    subtype: str = ""
    bot_id: str | None = None
    user: str = ""
    channel: str = ""
    channel_type: str = ""
    ts: str = ""
    thread_ts: str = ""
    text: str = ""
    files: list[_File] = []
    user_profile: Json = {}

    @property
    def is_a_persons_message(self) -> bool:
        is_message = self.type in ("message", "app_mention") and self.subtype in _SUBTYPES
        by_a_person = self.user and not self.bot_id
        return bool(is_message and by_a_person and re.fullmatch(r"\d+\.\d+", self.ts))


class _Action(msgspec.Struct):
    value: str = ""
    action_ts: str = ""


class _Payload(msgspec.Struct):
    """An event, a click or a slash command."""

    type: str = ""
    challenge: str = ""
    event: _Event | None = None
    authorizations: list[Json] = []
    actions: list[_Action] = []
    user: Json = {}
    channel: Json = {}
    message: Json = {}
    trigger_id: str = ""
    command: str = ""
    channel_id: str = ""
    user_id: str = ""


class _Frame(msgspec.Struct):
    type: str = ""
    envelope_id: str = ""
    payload: msgspec.Raw = msgspec.Raw(b"{}")


class Slack(Platform):
    name, url = "Slack", "https://slack.com/api"
    longest, longest_with_buttons = 3900, 3000
    edits = True

    _user_id = ""

    def render(self, span: Span) -> str:
        return marked(span, _escape, lambda label, href: f"<{_escape(href)}|{label}>")

    def limits(self, chat: Chat, editing: bool) -> Sequence[Limit]:
        return [Limit("edits", 1.3, burst=3, shared=True) if editing else Limit(chat.chat, 1)]

    async def listen(self, keep: Keep) -> None:
        self._user_id = (await self._call("auth.test")).get("user_id", "")
        if self.config.mode == "webhook":
            return await keep(())
        while True:
            url = (await self._call("apps.connections.open", self.secrets["appToken"]))["url"]
            try:
                await self._follow(url, keep)
            except (OSError, WebSocketException) as error:
                cause = "was closed" if isinstance(error, ConnectionClosed) else "did not open"
                raise Later(f"Slack's socket {cause}.") from None

    def hear(self, webhook: ReceiveWebhookRequest) -> tuple[Sequence[Heard], str]:
        at = webhook.headers.get("x-slack-request-timestamp", "")
        wanted = signature(self.secrets["signingSecret"], f"v0:{at}:".encode() + webhook.body)
        require_same(webhook.headers.get("x-slack-signature", ""), f"v0={wanted}")
        if not (at.isdecimal() and abs(time.time() - int(at[:12])) <= _SKEW_SECONDS):
            raise Unauthenticated("The webhook is too old.", remedy="Check this machine's clock.")
        body = webhook.body
        if "form" in webhook.headers.get("content-type", ""):
            form = dict(parse_qsl(body.decode(errors="replace")))
            body = form["payload"].encode() if "payload" in form else msgspec.json.encode(form)
        payload = openclaw.read(body, _Payload) or _Payload()
        return list(self._read(payload)), payload.challenge

    async def post(self, chat: Chat, text: str, buttons: Sequence[Button] = ()) -> str:
        elements = [
            {
                "type": "button",
                "text": {"type": "plain_text", "text": label},
                "action_id": value,
                "value": value,
            }
            for label, value in buttons
        ]
        section = {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}
        blocks: Json = (
            {"blocks": [section, {"type": "actions", "elements": elements}]} if buttons else {}
        )
        sent = await self._call("chat.postMessage", **_to(chat), text=text, **_TEXT, **blocks)
        return str(sent["ts"])

    async def edit(self, chat: Chat, message_id: str, text: str) -> None:
        await self._call(
            "chat.update", channel=chat.chat, ts=message_id, text=text, blocks=[], **_TEXT
        )

    async def delete(self, chat: Chat, message_id: str) -> None:
        await self._call("chat.delete", channel=chat.chat, ts=message_id)

    async def upload(self, chat: Chat, file: Attachment) -> str:
        with repeatable():
            asked = {"filename": file.name, "length": len(file.content)}
            slot = await self._call("files.getUploadURLExternal", form=asked)
            sent = await self.web.request(
                "POST", slot["upload_url"], wait=100, content=file.content
            )
        if sent.status != 200:
            raise Refused(f"Slack answered {sent.status} to the file.")
        files, thread = [{"id": slot["file_id"], "title": file.name}], _to(chat)
        await self._call(
            "files.completeUploadExternal", files=files, channel_id=thread.pop("channel"), **thread
        )
        return str(slot["file_id"])

    async def download(self, file: File) -> bytes:
        return await self.web.fetch(file.ref, self.secrets["botToken"], (".slack.com",))

    async def answer_click(self, click: Clicked, text: str) -> bool:
        if text:
            place = _to(Chat("", "", click.chat, click.thread))
            await self._call(
                "chat.postEphemeral", **place, user=click.sender[0], text=_escape(text)
            )
        return True

    async def _follow(self, url: str, keep: Keep) -> None:
        """Returns when Slack asks for a new socket."""
        async with connect(url, proxy=url.startswith("wss:") or None, max_size=2**22) as socket:
            while True:
                frame = openclaw.read(await socket.recv(decode=False), _Frame) or _Frame()
                if frame.type == "disconnect":
                    return
                await keep(list(self._read(openclaw.read(frame.payload, _Payload) or _Payload())))
                if frame.envelope_id:
                    await socket.send(
                        msgspec.json.encode({"envelope_id": frame.envelope_id}), text=True
                    )

    async def _call(
        self, method: str, token: str = "", form: Json | None = None, **fields: Any
    ) -> Json:
        body: Json = {"data": form} if form else {"json": fields}
        url = f"{self.web.url}/{method}"
        answer = await self.web.request("POST", url, token or self.secrets["botToken"], **body)
        if (said := answer.json).get("ok"):
            return said
        error = said.get("error") or answer.status
        hint = f" The app needs the scope {said['needed']}." if "needed" in said else ""
        kind = Later if error in _PASSING else Doubt if error in _DOUBTFUL else Refused
        raise kind(self.web.masked(f"Slack says of {method}: {error}.{hint}"))

    def _read(self, payload: _Payload) -> Iterator[Heard]:
        event, key = payload.event, payload.trigger_id
        if payload.command:
            direct = payload.channel_id.startswith("D")
            place: Json = {"chat": payload.channel_id, "direct": direct, "adrift": not direct}
            yield Said(
                key=key, sender=[payload.user_id], text=payload.command, rank=time.time(), **place
            )
        for action in payload.actions[:1]:
            yield Clicked(
                key=f"{key}:{action.action_ts}:{action.value}:{payload.user.get('id')}",
                chat=str(payload.channel.get("id")),
                thread=str(payload.message.get("thread_ts", "")),
                sender=[str(payload.user.get("id"))],
                button=action.value,
            )
        if event and event.is_a_persons_message:
            us = self._user_id or next((a.get("user_id") for a in payload.authorizations), "")
            yield _said(event, f"<@{us}>")


def _said(event: _Event, mention: str) -> Said:
    """A mention comes as two events, so the key is the message's. A direct chat is one thread."""
    direct = event.channel_type == "im" or event.channel.startswith("D")
    text = _LINK.sub(
        lambda m: f"{m[2]} ({m[1]})" if m[2] and not m[1].endswith(m[2]) else m[1], event.text
    )
    return Said(
        key=f"{event.channel}:{event.ts}",
        chat=event.channel,
        thread=event.thread_ts or ("" if direct else event.ts),
        sender=[event.user],
        name=str(event.user_profile.get("real_name", "")),
        rank=float(event.ts),
        text=html.unescape(text.replace(mention, "")).strip(),
        files=[File(f.url_private_download, f.name, f.mimetype, f.size) for f in event.files],
        direct=direct,
        addressed=direct or event.type == "app_mention" or mention in event.text,
    )


def _to(chat: Chat) -> Json:
    return {"channel": chat.chat} | ({"thread_ts": chat.thread} if chat.thread else {})


def _escape(text: str) -> str:
    return html.escape(text, quote=False)
