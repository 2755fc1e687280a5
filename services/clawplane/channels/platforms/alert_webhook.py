"""Where alerts go as JSON. It is signed as the Standard Webhooks specification says."""

import base64
import hashlib
import hmac
import time
from collections.abc import Sequence

from clawplane.channels.pacer import Limit
from clawplane.channels.platforms.platform import Button, Outlet
from clawplane.channels.refusals import Refused, repeatable
from clawplane.channels.spans import Span
from clawplane.core.chats import Chat, webhook_key


class AlertWebhook(Outlet):
    name, url = "The alerts' webhook", ""
    longest = longest_with_buttons = 10**6

    def render(self, span: Span) -> str:
        return span.text

    def limits(self, chat: Chat, editing: bool) -> Sequence[Limit]:
        return [Limit("all", 0.1)]

    async def post(self, chat: Chat, text: str, buttons: Sequence[Button] = ()) -> str:
        """Its id is the same each time, so its receiver can tell a repeat."""
        id_, at = f"msg_{hashlib.sha256(text.encode()).hexdigest()[:24]}", str(int(time.time()))
        digest = hmac.digest(
            webhook_key(self.secrets["secret"]), f"{id_}.{at}.{text}".encode(), "sha256"
        )
        headers = {
            "content-type": "application/json",
            "webhook-id": id_,
            "webhook-timestamp": at,
            "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
        }
        with repeatable():
            answer = await self.web.request(
                "POST", self.config.api_url, content=text.encode(), headers=headers
            )
        if answer.status >= 300:
            raise Refused(f"{self.name} answered {answer.status}.")
        return id_
