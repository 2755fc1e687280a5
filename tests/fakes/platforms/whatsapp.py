import json

from aiohttp import web

from tests.fakes.platforms.platform import FakePlatform, Message, Refuse, fields_of, sign, units

TOKEN, SECRET, VERIFY, NUMBER = (
    "dummy-access-token",
    "dummy-app-secret",
    "dummy-verify-token",
    "555",
)
_CODES = {"blocked": 131026, "slow": 130429, "window": 131047, "token": 190}


class FakeWhatsApp(FakePlatform):
    name, longest, says_wait, edits = "whatsapp", 4096, 0, False

    def __init__(self, mode, unit=1):
        super().__init__(mode, unit)
        # Those who have not written for 24 hours.
        self.silent = set()

    def config(self):
        return {
            "accessToken": TOKEN,
            "appSecret": SECRET,
            "verifyToken": VERIFY,
            "phoneNumberId": NUMBER,
        }

    def event(self, text, user, file=None):
        content = {"type": "text", "text": {"body": text}}
        if file:
            self.files[id_ := str(next(self.ids))] = file[1]
            content = {
                "type": "document",
                "document": {"id": id_, "filename": file[0], "caption": text},
            }
        return self._from(user, content)

    def click_event(self, message, value, user):
        reply = {"type": "button_reply", "button_reply": {"id": value, "title": "Any"}}
        return self._from(user, {"type": "interactive", "interactive": reply})

    def status_event(self, message, status, code=None):
        errors = {"errors": [{"code": code, "title": "Undeliverable"}]} if code else {}
        return _wrapped({"statuses": [{"id": message.id, "status": status, **errors}]})

    def webhook(self, event, secret):
        body = json.dumps(event)
        return body, {"X-Hub-Signature-256": "sha256=" + sign(secret or SECRET, body.encode())}

    def refusal(self, error):
        body = {
            "error": {"message": error, "type": "OAuthException", "code": _CODES.get(error, 100)}
        }
        return web.json_response(body, status=401 if error == "token" else 400)

    async def answer(self, request, path):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            raise Refuse("token")
        match path.split("/"):
            case ["media", id_]:
                return await self.file_response(id_)
            case ["v26.0", id_]:
                return web.json_response({"id": id_, "url": f"{self.url}/media/{id_}"})
            case ["v26.0", number, "media"] if number == NUMBER:
                self.files[id_ := str(next(self.ids))] = (await fields_of(request))["file"]
                return web.json_response({"id": id_})
        self.require(path == f"v26.0/{NUMBER}/messages", f"no route {path}")
        fields = await request.json()
        if "typing_indicator" in fields:
            self.typing += 1
            return web.json_response({"success": True})
        message = self._read(fields)
        if message.chat in self.silent:
            raise Refuse("window")
        if await self.take(request, message, [("all", 80, 1), (message.chat, 45, 6)]):
            raise Refuse("slow")
        return web.json_response({"messages": [{"id": message.id}]})

    def _read(self, fields):
        self.require("recipient" in fields or fields["to"].isdecimal(), "to is no phone number")
        message = Message(
            f"wamid.{next(self.ids)}", fields.get("to") or fields["recipient"], "", "", ""
        )
        content = fields[fields["type"]]
        if fields["type"] == "interactive":
            message.text = content["body"]["text"]
            message.buttons = {
                b["reply"]["title"]: b["reply"]["id"] for b in content["action"]["buttons"]
            }
            fits = len(message.buttons) <= 3 and all(len(label) <= 20 for label in message.buttons)
            self.require(fits and units(message.text) <= 1024, "the buttons do not fit")
        elif fields["type"] == "text":
            message.text = content["body"]
            self.require(message.text.strip() and units(message.text) <= self.longest, "too long")
        else:
            message.file = self.files[content["id"]]
        message.markup = message.text
        return message

    def _from(self, user, content):
        self.silent.discard(user)
        number, known = next(self.ids), user.isdecimal()
        message = {
            "id": f"wamid.{number}",
            "timestamp": str(number),
            "from" if known else "from_user_id": user,
        }
        contact = {"wa_id" if known else "user_id": user, "profile": {"name": f"User {user}"}}
        return _wrapped({"contacts": [contact], "messages": [message | content]})


def _wrapped(value):
    value = {"messaging_product": "whatsapp", "metadata": {"phone_number_id": NUMBER}, **value}
    return {
        "object": "whatsapp_business_account",
        "entry": [{"id": "1", "changes": [{"field": "messages", "value": value}]}],
    }
