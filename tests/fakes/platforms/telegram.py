import asyncio
import contextlib
import json
from xml.etree import ElementTree

from aiohttp import web

from tests.fakes.platforms.platform import FakePlatform, Message, Refuse, fields_of, units
from tests.waiting import until

TOKEN = "4242:dummy-telegram-token"
BOT = {"id": 4242, "is_bot": True, "first_name": "Desk", "username": "desk_bot"}
_TAGS = {"b", "i", "s", "u", "code", "pre", "a", "blockquote"}


class FakeTelegram(FakePlatform):
    name, longest, says_wait = "telegram", 4096, 1

    def __init__(self, mode, unit=1):
        super().__init__(mode, unit)
        self.registered = {"url": "https://old.example/hook"}
        self._updates, self._more = [], asyncio.Event()

    def config(self):
        webhook = {"mode": "webhook", "publicUrl": "https://plane.example/"}
        return {"botToken": TOKEN, **(webhook if self.mode == "webhook" else {})}

    def event(self, text, user, group="", file=None, mention=True):
        message = {
            "message_id": (number := next(self.ids)),
            "date": 1,
            "from": {"id": int(user), "is_bot": False, "first_name": f"User {user}"},
            "chat": {"id": int(user), "type": "private"},
            "caption" if file else "text": text,
        }
        if group:
            message |= {"chat": {"id": -(10**12), "type": "supergroup"}, "is_topic_message": True}
            message |= {"message_thread_id": int(group), "text": "@Desk_bot " * mention + text}
        if file:
            self.files[str(number)] = file[1]
            message["document"] = {
                "file_id": str(number),
                "file_unique_id": "u",
                "file_name": file[0],
            }
        return {"update_id": number, "message": message}

    def click_event(self, message, value, user):
        clicked = {"message_id": int(message.id), "chat": {"id": int(message.chat)}}
        click = {"id": str(number := next(self.ids)), "from": {"id": int(user)}, "data": value}
        return {"update_id": number, "callback_query": click | {"message": clicked}}

    def webhook(self, event, secret):
        secret = secret or self.registered.get("secret_token", "")
        return json.dumps(event), {"X-Telegram-Bot-Api-Secret-Token": secret}

    async def deliver(self, event):
        if self.mode == "webhook":
            return await super().deliver(event)
        self._updates.append(event)
        self._more.set()
        return await until(lambda: event not in self._updates)

    def refusal(self, error):
        status = {"blocked": 403, "Unauthorized": 401, "Conflict": 409}.get(error, 400)
        return web.json_response(
            {"ok": False, "error_code": status, "description": error}, status=status
        )

    async def answer(self, request, path):
        if path.startswith(f"file/bot{TOKEN}/"):
            return await self.file_response(path.rpartition("/")[2])
        bot, _, method = path.partition("/")
        if bot != f"bot{TOKEN}":
            raise Refuse("Unauthorized")
        result = await self._result(request, method, await fields_of(request))
        if isinstance(result, float):
            body = {"ok": False, "error_code": 429, "parameters": {"retry_after": int(result)}}
            return web.json_response(body | {"description": "Too Many Requests"}, status=429)
        return web.json_response({"ok": True, "result": result})

    async def _result(self, request, method, fields):
        chat, thread = str(fields.get("chat_id")), str(fields.get("message_thread_id", ""))
        limits = [(chat, 1, 1), ("all", 30, 1), *[(f"group {chat}", 20, 60)] * chat.startswith("-")]
        match method:
            case "getMe":
                return BOT
            case "setWebhook" | "deleteWebhook":
                self.registered = fields if method == "setWebhook" else {}
            case "getUpdates":
                return await self._poll(fields)
            case "getFile":
                return {
                    "file_id": "f",
                    "file_unique_id": "u",
                    "file_path": f"documents/{fields['file_id']}",
                }
            case "sendMessage" | "sendDocument" | "sendPhoto":
                message = Message(str(next(self.ids)), chat, thread, "", "")
                message.file = fields.get("document") or fields.get("photo")
                if not message.file:
                    self._write(message, fields)
                sent = {
                    "message_id": int(message.id),
                    "date": 1,
                    "chat": {"id": int(chat), "type": "private"},
                }
                return float(await self.take(request, message, limits)) or sent
            case "editMessageText":
                message = self.find(chat, fields["message_id"])
                if wait := self.limit(chat, limits):
                    return float(wait)
                if message.markup == fields["text"] and not message.buttons:
                    raise Refuse("Bad Request: message is not modified")
                self._write(message, fields)
                message.edits += 1
            case "deleteMessage":
                self.messages.remove(self.find(chat, fields["message_id"]))
            case "sendChatAction":
                self.typing += 1
            case "answerCallbackQuery":
                self.whispers += filter(None, [fields.get("text")])
            case _:
                self.require(False, f"no method {method}")
        return True

    async def _poll(self, fields):
        if self.registered:
            raise Refuse("Conflict")
        if offset := int(fields.get("offset", 0)):
            # One that a test delivers again stands for a confirmation that was lost.
            confirmed = [u for u in self._handed if u["update_id"] < offset]
            self._updates = [u for u in self._updates if not any(u is c for c in confirmed)]
        self._handed = []
        self._more.clear()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(float(fields.get("timeout", 0)) * (not self._updates)):
                await self._more.wait()
        self._handed = sorted(self._updates, key=lambda update: update["update_id"])[:100]
        return self._handed

    def _write(self, message, fields):
        text = fields["text"]
        if fields.get("parse_mode") == "HTML":
            try:
                root = ElementTree.fromstring(f"<b>{text}</b>")
            except ElementTree.ParseError:
                root = None
            self.require(
                root is not None and {e.tag for e in root.iter()} <= _TAGS, "can't parse entities"
            )
            text = "".join(root.itertext())
        self.require(text.strip() and units(text) <= self.longest, "message is empty or too long")
        markup = fields.get("reply_markup", {})
        rows = (json.loads(markup) if isinstance(markup, str) else markup).get(
            "inline_keyboard", ()
        )
        message.markup, message.text = fields["text"], text
        message.buttons = {b["text"]: b["callback_data"] for row in rows for b in row}
        self.require(
            all(len(v.encode()) <= 64 for v in message.buttons.values()), "BUTTON_DATA_INVALID"
        )
