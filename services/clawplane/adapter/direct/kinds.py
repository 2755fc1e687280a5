"""Which engine runs each kind of profile, and what it can do."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from pkgutil import resolve_name
from typing import NamedTuple

from clawplane.adapter.direct.engine import Catalog, Engine, Place
from clawplane.adapter.trouble import Trouble
from clawplane.v1 import profile_pb2
from clawplane.v1.profile_pb2 import CAPABILITY_APPROVALS, CAPABILITY_PERMISSIONS, Capability

_PROBE_SECONDS = 8
_CHAT = (profile_pb2.CAPABILITY_CHAT, profile_pb2.CAPABILITY_ABORT)
_AGENTS = (*_CHAT, profile_pb2.CAPABILITY_AGENTS, profile_pb2.CAPABILITY_MODELS)


class Kind(NamedTuple):
    engine: str  # imported on first use, with the libraries that it needs
    capabilities: tuple[Capability, ...]


KINDS = {
    "demo": Kind("demo:Demo", (*_CHAT, CAPABILITY_APPROVALS)),
    "managed": Kind("managed:Managed", (*_CHAT, CAPABILITY_APPROVALS)),
    "hermes": Kind("hermes:Hermes", (*_AGENTS, CAPABILITY_APPROVALS)),
    "claude-code": Kind(
        "claude_code:ClaudeCode", (*_AGENTS, CAPABILITY_APPROVALS, CAPABILITY_PERMISSIONS)
    ),
    "anthropic": Kind("anthropic:Anthropic", _AGENTS),
    "openrouter": Kind("openrouter:OpenRouter", _AGENTS),
    **dict.fromkeys(("local", "claw3d", "custom"), Kind("custom:Custom", _AGENTS)),
}

# Their runs have no effects but those of our own tools.
HARMLESS = ("demo", "anthropic", "openrouter")


@asynccontextmanager
async def engine_for(place: Place) -> AsyncIterator[Engine]:
    """Raises `Trouble` if what it needs is not installed."""
    kind = place.profile.kind

    def make() -> Engine:
        engine: Engine = resolve_name(f"{__package__}.engines.{KINDS[kind].engine}")(place)
        return engine

    try:
        made = await asyncio.to_thread(make)
    except ModuleNotFoundError as error:
        raise Trouble(
            "not_installed",
            f"A {kind} profile needs the package {error.name}, which is not installed.",
            f"In Clawplane's source folder, run: pip install '.[{kind}]'",
            pause=10,
        ) from None
    async with aclosing(made):
        yield made


async def probe(engine: Engine, place: Place) -> Catalog:
    try:
        async with asyncio.timeout(_PROBE_SECONDS * place.unit):
            return await engine.probe()
    except TimeoutError:
        raise Trouble(
            "gateway_silent",
            f"{place.profile.url} does not answer.",
            "Check that it is not frozen or overloaded, and that nothing in between drops traffic.",
        ) from None
