"""Opens a connection to a gateway: from dialling to a checked hello."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import NamedTuple, TypeVar

from clawplane.adapter.driver import Params
from clawplane.adapter.gateway import failures, handshake
from clawplane.adapter.gateway.dialect import PLAIN, Dialect
from clawplane.adapter.gateway.identity import Device
from clawplane.adapter.gateway.link import Link, dial
from clawplane.adapter.profile import Profile
from clawplane.core import openclaw
from clawplane.core.clock import now_ms
from clawplane.core.errors import RuntimeRefused
from clawplane.core.masking import Mask

T = TypeVar("T")

_CONNECT_SECONDS = 8


class Gateway(NamedTuple):
    link: Link
    dialect: Dialect
    booted_at: int  # by our clock; zero if it does not say
    state_dir: str
    methods: frozenset[str]  # as it lists them, which OpenClaw does only in part

    async def ask(self, method: str, params: Params, shape: type[T]) -> T | None:
        """None if the gateway has no answer to give, now or later."""
        try:
            return openclaw.read(await self.link.request(method, params), shape)
        except RuntimeRefused as refusal:
            if refusal.temporary:
                raise
            return None


@asynccontextmanager
async def connected(
    profile: Profile, device: Device, unit: float = 1, remember: bool = True
) -> AsyncIterator[Gateway]:
    """Raises `Trouble` if the gateway cannot be used."""
    async with AsyncExitStack() as stack:
        try:
            async with asyncio.timeout(_CONNECT_SECONDS * unit):
                link = await stack.enter_async_context(dial(profile.url, profile.token))
                hello = await _greet(link, profile, device)
        except TimeoutError:
            raise failures.silent() from None
        uptime = hello.snapshot.uptime_ms
        booted_at = 0 if uptime is None else now_ms() - int(uptime)
        if hello.auth.device_token and remember:
            await device.keep_token(profile.url, hello.auth.device_token)
        link.mask = Mask(profile.token, device.token_for(profile.url))
        link.max_request_bytes = hello.policy.max_payload
        dialect = Dialect(hello.protocol) if hello.adapter_type in (None, "openclaw") else PLAIN
        methods = frozenset(hello.features.methods)
        yield Gateway(link, dialect, booted_at, hello.snapshot.state_dir or "", methods)


async def _greet(link: Link, profile: Profile, device: Device) -> handshake.Hello:
    answer = partial(
        handshake.connect_params,
        device=device,
        secret=profile.token,
        device_token=device.token_for(profile.url),
    )
    try:
        return handshake.read_hello(await link.shake_hands(answer))
    except RuntimeRefused as refusal:
        trouble = failures.from_refusal(refusal, has_secret=bool(profile.token))
        trouble.code = refusal.code
        raise trouble from None
