"""Puts a run of Claude Code in a sandbox, whose only way out is the proxy."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from clawplane.adapter.direct.turn import Turn
from clawplane.adapter.managed.parts import Parts
from clawplane.adapter.managed.passes import Pass
from clawplane.adapter.profile import Profile
from clawplane.core.sandbox import launcher, walls
from clawplane.core.sandbox.running import Egress
from clawplane.v1 import proxy_pb2

BASE_URL = f"{walls.PROXY_URL}/models/anthropic"

# What the SDK tells its child.
_PASSED_ON = ("CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SDK_", "CLAUDE_AGENT_SDK_")


class Confinement:
    def __init__(self, parts: Parts, profile: Profile, turn: Turn) -> None:
        self._parts = parts
        self._turn = turn
        provider = proxy_pb2.Pass.Provider(
            url=profile.url, key=profile.token, anthropic=True, seller="anthropic"
        )
        any_host = ["*"] if turn.agent.permissions.web_access else []
        self._granted = proxy_pb2.Pass(
            token=secrets.token_urlsafe(),
            agent=turn.address,
            audience=turn.session_key.split(":", 2)[-1],
            providers={"anthropic": provider},
            allowed_hosts=[*parts.config.allowed, *any_host],
            denied_hosts=parts.config.denied,
        )

    def environment(
        self, program: str, env: dict[str, str], writable: Sequence[Path], readable: Sequence[Path]
    ) -> dict[str, str]:
        """For the launcher. It works in the first writable folder, and all keep their paths."""
        within = walls.Walls(
            {str(path): str(path) for path in writable},
            {str(path): str(path) for path in readable} | walls.needed_by(program),
            self._parts.around.hidden,
            env,
            str(writable[0]),
            walls.own_hosts(self._granted.allowed_hosts),
        )
        egress = Egress(self._parts.around.egress, self._granted.token)
        return launcher.environment(within, [program], egress, _PASSED_ON)

    @contextmanager
    def opened(self) -> Iterator[None]:
        with self._parts.passes.opened(Pass(self._granted), self._turn):
            yield
