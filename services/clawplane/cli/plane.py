"""The running Clawplane that a command talks to, as its flags name it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar

import typer
from google.protobuf.message import Message

from clawplane.cli import remote
from clawplane.cli.flags import Address, AsJson, StateDir
from clawplane.cli.output import print_json
from clawplane.cli.places import DEFAULT_STATE_DIR
from clawplane.core import codec
from clawplane.core.client import Client
from clawplane.core.rpcs import RPCS

P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class Remote:
    """For a command that has no --json."""

    state_dir: StateDir = DEFAULT_STATE_DIR
    address: Address = None

    def run(
        self,
        work: Callable[Concatenate[Client, P], Awaitable[T]],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Connects for as long as the work takes."""
        return remote.run(
            self.state_dir, self.address, lambda client: work(client, *args, **kwargs)
        )

    def call(self, kind: type[Message], /, **fields: object) -> Any:
        """One RPC, with its request and answer as in the HTTP API."""
        return codec.to_plain(self._send(kind, fields))

    def _send(self, kind: type[Message], fields: dict[str, object]) -> Message:
        return self.run(Client.call, codec.from_json(fields, kind), RPCS[kind].response)


@dataclass
class Plane(Remote):
    json: AsJson = False

    def ask(self, kind: type[Message], /, **fields: object) -> Any:
        """As `call`, for the command's result: with --json it prints that, and does not return."""
        self.exit_if_json(answer := self._send(kind, fields))
        return codec.to_plain(answer)

    def exit_if_json(self, result: object, status: int = 0) -> None:
        if self.json:
            print_json(result)
            raise typer.Exit(status)
