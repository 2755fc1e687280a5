"""Telegram's Bot API, by polling or by webhook."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from clawplane.channels.heard import Clicked, File, Heard, Said
from clawplane.channels.pacer import Limit
from clawplane.channels.platforms.platform import (
    Button,
    Keep,
    Platform,
    location_in_words,
    require_same,
    signature,
)
from clawplane.channels.refusals import Later, Refused
from clawplane.channels.spans import Span
from clawplane.core import openclaw
from clawplane.core.chats import WEBHOOK_PATH, Chat
from clawplane.core.openclaw import Json
from clawplane.v1.channel_config_pb2 import ConnectionConfig
from clawplane.v1.channel_pb2 import ReceiveWebhookRequest
from clawplane.v1.file_pb2 import Attachment

_POLL_SECONDS = 25
_UPDATES = ("message", "callback_query")
_TAGS = {"bold": "b", "italic": "i", "strike": "s", "code": "code", "pre": "pre"}
# A preview would fetch an address that a model wrote.
_TEXT: Json = {"parse_mode": "HTML", "link_preview_options": {"is_disabled": True}}
_PHOTOS = ("image/png", "image/jpeg", "image/webp")
_FILE_NAMES = {"document": "file", "audio": "audio.mp3", "voice": "voice.ogg"}
_FILE_NAMES |= dict.fromkeys(("video", "video_note"), "video.mp4")


class _User(msgspec.Struct):
    id: int
    is_bot: bool = False
    first_name: str = ""
    last_name: str = ""


class _Chat(msgspec.Struct):
    id: int
    type: str = ""


class _File(msgspec.Struct):
    file_id: str
    file_name: str = ""
    mime_type: str = ""
    file_size: int = 0


class _Message(msgspec.Struct):
    message_id: int
    chat: _Chat
    sender: _User | None = msgspec.field(default=None, name="from")
    message_thread_id: int = 0
    is_topic_message: bool = False
    reply_to_message: "_Message | None" = None
    text: str = ""
    caption: str = ""
    photo: list[_File] = []
    document: _File | None = None
    audio: _File | None = None
    voice: _File | None = None
    video: _File | None = None
    video_note: _File | None = None
    sticker: Json = {}
    location: Json = {}

    @property
    def place(self) -> Json:
        thread = str(self.message_thread_id) if self.is_topic_message else ""
        return {"chat": str(self.chat.id), "thread": thread}


class _Click(msgspec.Struct):
    id: str
    sender: _User = msgspec.field(name="from")
    message: _Message
    data: str


class _Update(msgspec.Struct):
    update_id: int
    message: _Message | None = None
    callback_query: _Click | None = None


class Telegram(Platform):
    name, url = "Telegram", "https://api.telegram.org"
    longest = longest_with_buttons = 4096
    edits, typing_seconds = True, 4

    def __init__(self, config: ConnectionConfig) -> None:
        super().__init__(config)
        self._token = self.secrets["botToken"]
        self._bot_id = self._token.partition(":")[0]
        self._secret = self.secrets.get("secretToken") or signature(self._token, b"webhook")
        self._username = ""
        self._moved: dict[str, int] = {}

    def render(self, span: Span) -> str:
        text = html.escape(span.quiet, quote=False)
        for tag in (_TAGS[style] for style in span.styles):
            text = f"<{tag}>{text}</{tag}>"
        return f'<a href="{html.escape(span.href)}">{text}</a>' if span.href else text

    def limits(self, chat: Chat, editing: bool) -> Sequence[Limit]:
        group = [Limit(f"group {chat.chat}", 3.4, burst=3)] if chat.chat.startswith("-") else []
        return Limit(chat.chat, 1), *group, Limit("all", 1 / 27, shared=True)

    async def listen(self, keep: Keep) -> None:
        self._username = (await self._call("getMe")).get("username", "").lower()
        if self.config.mode == "webhook":
            if self.config.public_url:
                url = f"{self.config.public_url}{WEBHOOK_PATH}/{self.config.id}"
                await self._call(
                    "setWebhook", url=url, secret_token=self._secret, allowed_updates=_UPDATES
                )
            return await keep(())
        await self._call("deleteWebhook")
        await keep(())
        confirmed: Json = {}
        while True:
            asked = {"timeout": _POLL_SECONDS, "allowed_updates": _UPDATES, **confirmed}
            updates = await self._call("getUpdates", **asked)
            await keep(list(self._read(map(msgspec.json.encode, updates))))
            # After a long silence the ids start anywhere, so an offset is used only once.
            confirmed = {"offset": max(u["update_id"] for u in updates) + 1} if updates else {}

    def hear(self, webhook: ReceiveWebhookRequest) -> tuple[Sequence[Heard], str]:
        require_same(webhook.headers.get("x-telegram-bot-api-secret-token", ""), self._secret)
        return list(self._read([webhook.body])), ""

    async def post(self, chat: Chat, text: str, buttons: Sequence[Button] = ()) -> str:
        row = [{"text": label, "callback_data": value} for label, value in buttons]
        markup = {"reply_markup": {"inline_keyboard": [row]}} if row else {}
        sent = await self._write("sendMessage", text, **self._to(chat), **markup)
        return str(sent["message_id"])

    async def edit(self, chat: Chat, message_id: str, text: str) -> None:
        try:
            await self._write("editMessageText", text, **self._at(chat, message_id))
        except Refused as refusal:
            if "not modified" not in str(refusal):
                raise

    async def delete(self, chat: Chat, message_id: str) -> None:
        await self._call("deleteMessage", **self._at(chat, message_id))

    async def upload(self, chat: Chat, file: Attachment) -> str:
        async def send(kind: str) -> str:
            files = {kind: (file.name, file.content, file.media_type)}
            sent = await self._call(f"send{kind.title()}", files, **self._to(chat))
            return str(sent["message_id"])

        if file.media_type in _PHOTOS:
            with suppress(Refused):  # it is too large, or too narrow
                return await send("photo")
        return await send("document")

    async def download(self, file: File) -> bytes:
        path = (await self._call("getFile", file_id=file.ref)).get("file_path")
        return await self.web.fetch(f"{self.web.url}/file/bot{self._token}/{path}")

    async def show_typing(self, chat: Chat, ref: str) -> None:
        await self._call("sendChatAction", action="typing", **self._to(chat))

    async def answer_click(self, click: Clicked, text: str) -> bool:
        await self._call("answerCallbackQuery", callback_query_id=click.ref, text=text[:200])
        return True

    def _to(self, chat: Chat) -> Json:
        topic = {"message_thread_id": int(chat.thread)} if chat.thread.isdecimal() else {}
        own = int(chat.chat) if re.fullmatch(r"-?\d+", chat.chat) else chat.chat
        return {"chat_id": self._moved.get(chat.chat, own), **topic}

    def _at(self, chat: Chat, message_id: str) -> Json:
        return {"chat_id": self._to(chat)["chat_id"], "message_id": int(message_id)}

    async def _write(self, method: str, text: str, **fields: Any) -> Any:
        try:
            return await self._call(method, text=text, **_TEXT, **fields)
        except Refused as refusal:
            if "can't parse" not in str(refusal):
                raise
        plain = html.unescape(re.sub("<[^>]*>", "", text))
        return await self._call(
            method, text=plain, link_preview_options={"is_disabled": True}, **fields
        )

    async def _call(self, method: str, files: Json | None = None, **fields: Any) -> Any:
        body: Json = {"data": fields, "files": files} if files else {"json": fields}
        url, wait = f"{self.web.url}/bot{self._token}/{method}", fields.get("timeout", 0)
        answer = await self.web.request("POST", url, wait=wait, **body)
        if (said := answer.json).get("ok"):
            return said["result"]
        error = self.web.masked(f"Telegram says: {said.get('description') or answer.status}.")
        if moved := (said.get("parameters") or {}).get("migrate_to_chat_id"):
            self._moved[str(fields["chat_id"])] = moved
            raise Later(error)
        raise Refused(error + " Check botToken." * (answer.status in (401, 404)))

    def _read(self, updates: Iterable[bytes]) -> Iterator[Heard]:
        for update in filter(None, (openclaw.read(data, _Update) for data in updates)):
            key = f"{self._bot_id}:{update.update_id}"
            click, message = update.callback_query, update.message
            if click:
                fields = {**click.message.place, **_sender(click.sender)}
                yield Clicked(key=key, ref=click.id, button=click.data, **fields)
            elif message and message.sender and not message.sender.is_bot:
                said = self._said(message, key=key, **message.place, **_sender(message.sender))
                if said.addressed and (said.text or said.files):
                    yield said

    def _said(self, message: _Message, **fields: Any) -> Said:
        text = message.text or message.caption or str(message.sticker.get("emoji", ""))
        if message.location:
            text = location_in_words(message.location)
        rest, mentions = re.subn(rf"(?i)@{re.escape(self._username)}\b", "", text)
        replied = message.reply_to_message and message.reply_to_message.sender
        direct = message.chat.type == "private"
        named = [(name, getattr(message, kind)) for kind, name in _FILE_NAMES.items()]
        named += [("photo.jpg", photo) for photo in message.photo[-1:]]
        return Said(
            text=rest.strip() if self._username else text,
            files=[
                File(f.file_id, f.file_name or name, f.mime_type, f.file_size)
                for name, f in named
                if f
            ],
            direct=direct,
            addressed=bool(
                direct
                or mentions
                or re.match(r"/\w+(\s|$)", text)
                or (replied and str(replied.id) == self._bot_id)
            ),
            rank=message.message_id,
            **fields,
        )


def _sender(user: _User) -> Json:
    return {"sender": [str(user.id)], "name": f"{user.first_name} {user.last_name}".strip()}
