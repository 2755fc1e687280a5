"""One connection: its platform, its pace, and whether it answers."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from clawplane.channels.pacer import Limit, Pacer
from clawplane.channels.refusals import Later
from clawplane.channels.spans import Span, split
from clawplane.core.chats import Chat
from clawplane.v1.channel_config_pb2 import ConnectionConfig

if TYPE_CHECKING:
    from clawplane.channels.platforms.platform import Platform

_PLATFORMS = {
    "slack": "slack:Slack",
    "telegram": "telegram:Telegram",
    "whatsapp": "whatsapp:WhatsApp",
    "webhook": "alert_webhook:AlertWebhook",
}
_AT_ONCE = 16
# For an approval's outcome, which is added to it.
_SPARE = 100


class Connection:
    def __init__(self, config: ConnectionConfig, platform: "Platform", unit: float) -> None:
        self.config, self.id = config, config.id
        self.platform = platform
        self.pacer = Pacer(unit)
        # None until the platform has been heard from, and then empty while all is well.
        self.error: str | None = None
        self._slots = asyncio.Semaphore(_AT_ONCE)

    def chat(self, chat: str, thread: str = "") -> Chat:
        return Chat(self.config.platform, self.id, chat, thread)

    def is_approver(self, sender: Sequence[str]) -> bool:
        return any(id_ in self.config.approvers for id_ in sender)

    def messages(
        self, spans: Sequence[Span], with_buttons: bool = False, spare: int = 0
    ) -> list[str]:
        platform = self.platform
        limit = platform.longest_with_buttons - _SPARE if with_buttons else platform.longest
        return list(split(spans, platform.render, limit - spare))

    @asynccontextmanager
    async def turn(self, limits: Sequence[Limit]) -> AsyncIterator[None]:
        """For one call."""
        await self.pacer.wait(limits)
        async with self._slots:
            try:
                yield
            except Later as later:
                if later.seconds:
                    self.pacer.hold(limits, later.seconds)
                raise
            finally:
                self.pacer.used(limits)


@asynccontextmanager
async def opened(config: ConnectionConfig, unit: float) -> AsyncIterator[Connection]:
    platform = await asyncio.to_thread(_load, config)
    try:
        yield Connection(config, platform, unit)
    finally:
        await platform.web.aclose()


def _load(config: ConnectionConfig) -> "Platform":
    kind: type[Platform] = resolve_name(f"{__package__}.platforms.{_PLATFORMS[config.platform]}")
    return kind(config)
