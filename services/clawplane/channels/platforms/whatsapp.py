"""WhatsApp's Cloud API."""

import mimetypes
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

import msgspec

from clawplane.channels.heard import Bounced, Clicked, File, Heard, Said
from clawplane.channels.pacer import Limit
from clawplane.channels.platforms.platform import (
    Button,
    Keep,
    Platform,
    location_in_words,
    require_same,
    signature,
)
from clawplane.channels.refusals import Later, Refused, repeatable
from clawplane.channels.spans import Span, marked
from clawplane.core import openclaw
from clawplane.core.chats import Chat
from clawplane.core.openclaw import Json
from clawplane.v1.channel_pb2 import ReceiveWebhookRequest
from clawplane.v1.file_pb2 import Attachment

# They come as a 400, with no time to wait.
_TOO_FAST = (4, 80007, 130429, 131056)
_WINDOW_CLOSED = 131047
_WINDOW = "They have not written for 24 hours, so WhatsApp takes it only once they do."
_MEDIA_DOMAINS = (".fbsbx.com", ".facebook.com", ".whatsapp.net")
_IMAGES, _LARGEST_IMAGE = ("image/png", "image/jpeg"), 5 * 10**6


class _Media(msgspec.Struct):
    id: str
    mime_type: str = ""
    filename: str = ""
    caption: str = ""


class _Message(msgspec.Struct):
    id: str
    type: str = ""
    phone: str = msgspec.field(default="", name="from")
    from_user_id: str = ""
    timestamp: str | int = 0
    text: dict[str, str] = {}
    interactive: Json = {}
    location: Json = {}
    image: _Media | None = None
    document: _Media | None = None
    audio: _Media | None = None
    video: _Media | None = None


class _Contact(msgspec.Struct):
    wa_id: str = ""
    user_id: str = ""
    profile: Json = {}


class _Status(msgspec.Struct):
    id: str = ""
    status: str = ""
    errors: list[Json] = []


class _Value(msgspec.Struct):
    metadata: Json = {}
    contacts: list[_Contact] = []
    # One that cannot be read must not cost the others.
    messages: list[msgspec.Raw] = []
    statuses: list[_Status] = []


class _Change(msgspec.Struct):
    value: msgspec.Raw


class _Entry(msgspec.Struct):
    changes: list[_Change] = []


class _Body(msgspec.Struct):
    entry: list[_Entry] = []


class WhatsApp(Platform):
    name, url = "WhatsApp", "https://graph.facebook.com/v26.0"
    longest, longest_with_buttons = 4096, 1024
    bounces, typing_seconds = True, 20

    def render(self, span: Span) -> str:
        return marked(
            span,
            str,
            lambda label, href: (
                href if href.endswith(label) and "." in label else f"{label} ({href})"
            ),
        )

    def limits(self, chat: Chat, editing: bool) -> Sequence[Limit]:
        return Limit(chat.chat, 6, burst=20), Limit("all", 1 / 72, shared=True)

    async def listen(self, keep: Keep) -> None:
        await self._call("GET", self.config.phone_number_id)
        await keep(())

    def hear(self, webhook: ReceiveWebhookRequest) -> tuple[Sequence[Heard], str]:
        if webhook.method == "GET":
            require_same(webhook.query.get("hub.verify_token", ""), self.secrets["verifyToken"])
            return (), webhook.query.get("hub.challenge", "")
        wanted = signature(self.secrets["appSecret"], webhook.body)
        require_same(webhook.headers.get("x-hub-signature-256", ""), f"sha256={wanted}")
        entries = (openclaw.read(webhook.body, _Body) or _Body()).entry
        values = (openclaw.read(c.value, _Value) for entry in entries for c in entry.changes)
        ours = (
            v
            for v in values
            if v and v.metadata.get("phone_number_id") == self.config.phone_number_id
        )
        return [heard for value in ours for heard in _read(value)], ""

    async def post(self, chat: Chat, text: str, buttons: Sequence[Button] = ()) -> str:
        if not buttons:
            return await self._send(chat, "text", {"body": text, "preview_url": False})
        replies = [
            {"type": "reply", "reply": {"id": id_, "title": label}} for label, id_ in buttons
        ]
        body = {"type": "button", "body": {"text": text}, "action": {"buttons": replies}}
        return await self._send(chat, "interactive", body)

    async def upload(self, chat: Chat, file: Attachment) -> str:
        # It takes no other type of text.
        media_type = "text/plain" if file.media_type.startswith("text/") else file.media_type
        with repeatable():
            kept = await self._call(
                "POST",
                f"{self.config.phone_number_id}/media",
                data={"messaging_product": "whatsapp", "type": media_type},
                files={"file": (file.name, file.content, media_type)},
            )
        if media_type in _IMAGES and len(file.content) <= _LARGEST_IMAGE:
            return await self._send(chat, "image", {"id": kept["id"]})
        return await self._send(chat, "document", {"id": kept["id"], "filename": file.name})

    async def download(self, file: File) -> bytes:
        url = str((await self._call("GET", quote(file.ref, safe=""))).get("url"))
        return await self.web.fetch(url, self.secrets["accessToken"], _MEDIA_DOMAINS)

    async def show_typing(self, chat: Chat, ref: str) -> None:
        await self._message(status="read", message_id=ref, typing_indicator={"type": "text"})

    async def _send(self, chat: Chat, kind: str, content: Json) -> str:
        to = {"to" if chat.chat.lstrip("+").isdecimal() else "recipient": chat.chat}
        return str((await self._message(**to, type=kind, **{kind: content}))["messages"][0]["id"])

    async def _message(self, **fields: Any) -> Json:
        body = {"messaging_product": "whatsapp", **fields}
        return await self._call("POST", f"{self.config.phone_number_id}/messages", json=body)

    async def _call(self, verb: str, path: str, **body: Any) -> Json:
        url = f"{self.web.url}/{path}"
        answer = await self.web.request(verb, url, self.secrets["accessToken"], **body)
        if answer.status == 200:
            return answer.json
        error = answer.json.get("error") or {"message": answer.status}
        words = self.web.masked(_words(error))
        if error.get("code") in _TOO_FAST:
            raise Later(words)
        raise Refused(words, until_heard=error.get("code") == _WINDOW_CLOSED)


def _words(error: Json) -> str:
    if error.get("code") == _WINDOW_CLOSED:
        return _WINDOW
    return f"WhatsApp says: {str(error.get('message') or error.get('title')).rstrip('.')}."


def _read(value: _Value) -> Iterator[Heard]:
    for status in value.statuses:
        if status.status == "failed":
            error = next(iter(status.errors), {"title": "it failed"})
            closed = error.get("code") == _WINDOW_CLOSED
            yield Bounced(
                key=f"failed:{status.id}",
                chat="",
                ref=status.id,
                error=_words(error),
                until_heard=closed,
            )
    for message in filter(None, (openclaw.read(raw, _Message) for raw in value.messages)):
        contact = _contact_of(message, value.contacts)
        ids = (message.phone, contact.wa_id, message.from_user_id, contact.user_id)
        sender = list(dict.fromkeys(filter(None, ids)))
        if sender and message.type not in ("reaction", "system"):
            name = str(contact.profile.get("name", ""))
            yield _heard(message, sender=sender, chat=sender[0], name=name)


def _contact_of(message: _Message, contacts: Sequence[_Contact]) -> _Contact:
    """A message that names no sender is from the only contact, if there is just one."""
    ids = {message.phone, message.from_user_id} - {""}
    if not ids and len(contacts) == 1:
        return contacts[0]
    return next((c for c in contacts if ids & {c.wa_id, c.user_id}), _Contact())


def _heard(message: _Message, **fields: Any) -> Heard:
    fields |= {"key": message.id, "ref": message.id}
    if isinstance(choice := message.interactive.get("button_reply"), dict):
        return Clicked(button=str(choice.get("id")), **fields)
    text, files = message.text.get("body", ""), []
    if media := message.image or message.document or message.audio or message.video:
        media_type = media.mime_type.partition(";")[0]
        name = media.filename or message.type + (mimetypes.guess_extension(media_type) or "")
        text, files = media.caption, [File(media.id, name, media_type)]
    elif message.location:
        text = location_in_words(message.location)
    elif not text:
        text = f"[A message of the type {message.type}, which cannot be read]"
    rank = float(message.timestamp) if str(message.timestamp).isdecimal() else 0
    return Said(text=text, files=files, direct=True, rank=rank, **fields)
