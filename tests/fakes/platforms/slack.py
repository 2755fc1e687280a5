import asyncio
import contextlib
import html
import json
import re
import time
from urllib.parse import urlencode

from aiohttp import web

from tests.fakes.platforms.platform import FakePlatform, Message, Refuse, fields_of, sign
from tests.waiting import until

BOT_TOKEN, APP_TOKEN, SECRET = (
    "xoxb-dummy-bot-token",
    "xapp-dummy-app-token",
    "dummy-signing-secret",
)
BOT = "UBOT"


class FakeSlack(FakePlatform):
    name, longest, says_wait = "slack", 4000, 1
    ann, bo, stranger = "UANN", "UBO", "USTRANGER"

    def __init__(self, mode, unit=1):
        super().__init__(mode, unit)
        self.socket, self._acks = None, set()

    def config(self):
        own = {"appToken": APP_TOKEN} if self.mode == "socket" else {"signingSecret": SECRET}
        return {"botToken": BOT_TOKEN, **own}

    def chat_of(self, user):
        return f"D{user[1:]}"

    def event(self, text, user, group="", file=None, mention=True, kind="message"):
        event = {"type": kind, "user": user, "ts": self._ts(), "text": html.escape(text, False)}
        event |= {"channel": self.chat_of(user), "channel_type": "im"}
        if group:
            event |= {"channel": "CTEAM", "channel_type": "channel", "thread_ts": f"{group}.000000"}
            event["text"] = f"<@{BOT}> " * mention + event["text"]
        if file:
            self.files[id_ := f"F{next(self.ids)}"] = file[1]
            url = f"{self.url}/files-pri/{id_}"
            event |= {
                "subtype": "file_share",
                "files": [{"name": file[0], "url_private_download": url}],
            }
        return {
            "type": "event_callback",
            "event_id": f"Ev{next(self.ids)}",
            "event": event,
            "authorizations": [{"user_id": BOT}],
        }

    def click_event(self, message, value, user):
        return {
            "type": "block_actions",
            "trigger_id": str(next(self.ids)),
            "user": {"id": user},
            "channel": {"id": message.chat},
            "message": {"ts": message.id},
            "actions": [{"action_id": value, "value": value, "action_ts": self._ts()}],
        }

    def webhook(self, event, secret, at=None):
        body, kind = json.dumps(event), "application/json"
        if event["type"] == "block_actions":
            body, kind = urlencode({"payload": body}), "application/x-www-form-urlencoded"
        at = str(at or int(time.time()))
        signature = "v0=" + sign(secret or SECRET, f"v0:{at}:{body}".encode())
        return body, {
            "Content-Type": kind,
            "X-Slack-Request-Timestamp": at,
            "X-Slack-Signature": signature,
        }

    async def deliver(self, event):
        async def probe():
            if not (socket := self.socket):
                return False
            kind = "interactive" if "actions" in event else "events_api"
            with contextlib.suppress(ConnectionError):
                await socket.send_json({"type": kind, "envelope_id": id_, "payload": event})
            await until(lambda: id_ in self._acks or self.socket is not socket)
            return id_ in self._acks

        id_ = str(next(self.ids))
        await (until(probe) if self.mode == "socket" else super().deliver(event))

    def refusal(self, error):
        return web.json_response({"ok": False, "error": error})

    async def answer(self, request, path):
        if path == "socket":
            return await self._serve_socket(request)
        if path.startswith("upload/"):
            self.files[path.removeprefix("upload/")] = await request.read()
            return web.Response()
        token = APP_TOKEN if path == "api/apps.connections.open" else BOT_TOKEN
        if request.headers.get("Authorization") != f"Bearer {token}":
            raise Refuse("invalid_auth")
        if path.startswith("files-pri/"):
            return await self.file_response(path.removeprefix("files-pri/"))
        result = await self._result(
            request, path.removeprefix("api/"), {**request.query, **await fields_of(request)}
        )
        if isinstance(result, int):
            return web.json_response(
                {"ok": False, "error": "ratelimited"},
                status=429,
                headers={"Retry-After": str(result)},
            )
        return web.json_response({"ok": True, **result})

    async def _result(self, request, method, fields):
        chat = fields.get("channel") or fields.get("channel_id")
        message = Message(self._ts(), chat, fields.get("thread_ts", ""), "", "")
        match method:
            case "auth.test":
                return {"user_id": BOT}
            case "apps.connections.open":
                return {"url": f"ws://127.0.0.1:{self.port}/socket"}
            case "chat.postMessage":
                self._write(message, fields)
                return await self.take(request, message, [(chat, 1, 1)]) or {"ts": message.id}
            case "chat.update":
                self.require(
                    fields.get("parse") == "none", "an edit would turn names into mentions"
                )
                message = self.find(chat, fields["ts"])
                if wait := self.limit("edits", [("edits", 50, 60)]):
                    return wait
                self._write(message, fields)
                message.edits += 1
            case "chat.delete":
                self.messages.remove(self.find(chat, fields["ts"]))
            case "chat.postEphemeral":
                self.whispers.append(fields["text"])
            case "files.getUploadURLExternal":
                self.require(request.content_type != "application/json", "invalid_arguments")
                return {
                    "file_id": (id_ := f"F{next(self.ids)}"),
                    "upload_url": f"{self.url}/upload/{id_}",
                }
            case "files.completeUploadExternal":
                (file,) = json.loads(files) if isinstance(files := fields["files"], str) else files
                message.file = file["title"], self.files[file["id"]]
                return await self.take(request, message, []) or {"files": [file]}
            case _:
                self.require(False, "unknown_method")
        return {}

    def _write(self, message, fields):
        text = fields["text"]
        self.require(text.strip() and len(text) <= self.longest, "msg_too_long")
        self.require(not re.search("<[!@#]", text), "it would ping someone")
        message.markup, message.text = text, html.unescape(text)
        if "blocks" in fields:  # else they stay
            elements = [e for block in fields["blocks"] for e in block.get("elements", ())]
            message.buttons = {e["text"]["text"]: e["value"] for e in elements}
            sections = [block["text"] for block in fields["blocks"] if "text" in block]
            self.require(
                all(len(s["text"]) <= 3000 and s["verbatim"] for s in sections), "invalid_blocks"
            )

    async def _serve_socket(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self.socket = socket
        try:
            async for frame in socket:
                self._acks.add(frame.json()["envelope_id"])
        except asyncio.CancelledError:
            request.transport and request.transport.abort()
            raise
        finally:
            self.socket = None if self.socket is socket else self.socket
        return socket

    def _ts(self):
        return f"1700000000.{next(self.ids):06}"
