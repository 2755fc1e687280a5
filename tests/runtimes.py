"""Every kind of runtime, ready to be made a profile: faked in `make test`, real where marked."""

import contextlib
from dataclasses import dataclass

import pytest

from tests.clients import new_session
from tests.fakes.gateway import FakeGateway
from tests.fakes.hermes import FakeHermes
from tests.fakes.lookalike import FakeLookalike
from tests.fakes.model_server import ModelServer
from tests.real.programs import take_files

REAL = (pytest.mark.real, pytest.mark.timeout(600))
KEY = "dummy-key-0123456789"
CLAUDE = "claude-sonnet-4-5"

_ADAPTIVE = {"thinking": {"types": {"adaptive": {"supported": True}}}}
_ANTHROPIC = {
    "/v1/models": {
        "data": [
            {"id": f"{CLAUDE}-20250929", "max_input_tokens": 200_000, "max_tokens": 64_000},
            {"id": "adaptive", "max_input_tokens": 8000, "capabilities": _ADAPTIVE},
        ]
    }
}
_ROUTED = {"id": "lab/echo", "context_length": 8000, "supported_parameters": ["tools", "reasoning"]}
_SEAM = {
    "/health": {"ok": True},
    "/state": {"active": {"main": "echo", "Code Reviewer": ["big"], "broken": {}}},
    "/registry": {"models": {"echo": {}, "big": {}}},
}
# A kind's model, and the pages of its server.
_SERVED = {
    "local": ("", {"/v1/models": {"data": [{"id": "nomic-embed-text"}, {"id": "echo"}]}}),
    "claw3d": ("", _SEAM),
    "custom": ("", _SEAM),
    "anthropic": (CLAUDE, _ANTHROPIC),
    "claude-code": (CLAUDE, _ANTHROPIC),
    "openrouter": ("lab/echo", {"/v1/key": {"data": {}}, "/v1/models": {"data": [_ROUTED]}}),
}

MODELS = ["local", "claw3d", "custom", "anthropic", "openrouter"]
CLAUDE_CODE = pytest.param("claude-code", marks=(*REAL, pytest.mark.smoke))
HERMES = ["hermes", pytest.param("real-hermes", marks=(*REAL, pytest.mark.smoke))]
OPENCLAW = [
    "openclaw-3",
    "openclaw-4",
    *(pytest.param(f"real-openclaw-{n}", marks=REAL) for n in (3, 4)),
]
LOOKALIKES = ["hermes-ws", "demo-ws"]
# Those whose agents Clawplane keeps.
DIRECT = [*MODELS, *HERMES, CLAUDE_CODE]
WITH_A_MODEL = [*DIRECT, *LOOKALIKES, *OPENCLAW]
WITH_APPROVALS = [*HERMES, CLAUDE_CODE, *OPENCLAW]


@dataclass
class Runtime:
    name: str
    fields: dict  # of its profile
    server: object = None
    agent: str = "main"
    home: object = None

    def session(self):
        return new_session(self.agent)

    async def attach(self, api, name="it", **fields):
        await api.put_profile(name, **self.fields | fields)
        await api.status("connected", name)

    def ran_command(self, *name):
        if self.home:
            return take_files(self.home, *name or ["approved.txt"])
        return self.server.ran_command(*name)

    async def stop(self):
        self.server.stop() if isinstance(self.server, ModelServer) else await self.server.stop(True)

    async def start(self):
        self.server.start() if isinstance(self.server, ModelServer) else await self.server.start()


@contextlib.asynccontextmanager
async def running(name, home, real_gateway, real_hermes):
    """The last two start a real program that tests share."""
    kind, _, variant = name.removeprefix("real-").partition("-")
    async with contextlib.AsyncExitStack() as stack:
        if name == "demo":
            yield Runtime(name, {"kind": "demo"})
        elif name in _SERVED:
            model, pages = _SERVED[name]
            server = stack.enter_context(ModelServer(dict(pages), KEY, pause=0.01))
            server.cached = 30
            fields = {"kind": name, "url": server.url, "token": KEY, "model": model}
            yield Runtime(name, fields, server, home=home)
        else:
            if name.startswith("real-"):
                server = await (real_gateway(int(variant)) if variant else real_hermes())
            elif kind == "openclaw":
                server = await stack.enter_async_context(FakeGateway(int(variant)))
            else:
                server = await stack.enter_async_context(
                    FakeLookalike() if variant else FakeHermes()
                )
            fields = {"kind": kind, "url": server.url, "token": server.token}
            yield Runtime(name, fields, server, "hermes" if variant == "ws" else "main")


def on(*names):
    """Runs a test once for each runtime, as its `runtime` fixture."""
    return pytest.mark.parametrize("runtime", names, indirect=True)
