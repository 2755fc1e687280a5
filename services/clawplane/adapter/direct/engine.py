"""The seam between the direct driver and one kind of runtime."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from clawplane.adapter.profile import Profile

if TYPE_CHECKING:
    from clawplane.adapter.direct.ledger import Ledger
    from clawplane.adapter.direct.turn import Turn
    from clawplane.adapter.managed.parts import Parts


class Place(NamedTuple):
    profile: Profile
    # The engine's own, under the state folder. It is not made until it is needed.
    folder: Path
    # Seconds in the unit that waits are measured in.
    unit: float = 1
    # A trial has none.
    managed: "Parts | None" = None


class Model(NamedTuple):
    id: str
    name: str = ""
    # In tokens. Zero is unknown.
    context: int = 0
    output: int = 0
    # The ways in which it can be told to think, in its API's words.
    thinking: tuple[str, ...] = ()
    takes_tools: bool = True


class Builtin(NamedTuple):
    """An agent that a runtime has from the start."""

    id: str = "main"
    name: str = "Assistant"
    model: str = ""


@dataclass(frozen=True)
class Catalog:
    """What a runtime offers. The first agent is its default."""

    agents: Sequence[Builtin] = (Builtin(),)
    models: Mapping[str, Model] = field(default_factory=dict)
    # It would ignore a model that is not listed, so such a model is refused.
    closed: bool = False


class Failure(Exception):
    """Why a run has no answer."""

    def __init__(self, message: str, status: int = 0, retry_after: float | None = None) -> None:
        super().__init__(message)
        # The HTTP status that the runtime gave, or that its error stands for.
        self.status = status
        self.retry_after = retry_after
        # The cause may pass, and another run would do nothing twice.
        self.retryable = False


class Broken(Failure):
    """The answer ended early, or never came."""


class Unsent(Failure):
    """The runtime could not be reached, so it has done nothing."""


class Lost(Failure):
    """The runtime may have gone on, and we cannot find out."""


class Stopped(Exception):
    """The runtime says that the run was stopped."""


class Engine(ABC):
    """It is made on a thread, where it may import and load what it needs."""

    # The most runs at once. Others wait.
    at_once = 1000
    probe_every_seconds = 15.0
    # The server may answer nothing else while it works on a reply.
    blocks = False

    @abstractmethod
    def __init__(self, place: Place) -> None: ...

    @property
    def catalog(self) -> Catalog | None:
        """What it offers, if that is known even while it cannot be used."""
        return None

    @abstractmethod
    async def probe(self) -> Catalog:
        """Raises `Trouble` if the runtime cannot be used."""

    @abstractmethod
    async def answer(self, turn: "Turn") -> None:
        """Returns once the reply is whole, or raises `Failure` or `Stopped`."""

    async def survey(self, ledger: "Ledger") -> None:  # noqa: B027 (most have nothing to do)
        """Logs what the runtime has spent without us. It follows each probe that succeeds."""

    async def aclose(self) -> None: ...  # noqa: B027
