"""The seam between the channels service and one connection to a platform."""

import hmac
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar
from urllib.parse import urlsplit

from clawplane.channels.heard import Clicked, File, Heard
from clawplane.channels.pacer import Limit
from clawplane.channels.spans import Span
from clawplane.channels.web import Web
from clawplane.core.chats import Chat
from clawplane.core.errors import Unauthenticated
from clawplane.core.openclaw import Json
from clawplane.v1.channel_config_pb2 import ConnectionConfig
from clawplane.v1.channel_pb2 import ReceiveWebhookRequest
from clawplane.v1.file_pb2 import Attachment

# Returns once it is on disk. Being called also says that the platform answers.
Keep = Callable[[Sequence[Heard]], Awaitable[None]]


# A label, and what a click on it says.
Button = tuple[str, str]


class Outlet(ABC):
    """Somewhere that messages can be sent. Its calls raise a `Refusal`."""

    name: ClassVar[str]
    url: ClassVar[str]
    # The longest message, and the longest with buttons, in UTF-16 units.
    longest: ClassVar[int]
    longest_with_buttons: ClassVar[int]
    edits: ClassVar[bool] = False
    # It takes a message at once, and may say later that it did not arrive.
    bounces: ClassVar[bool] = False
    # How long a sign of life lasts. Zero if it has none.
    typing_seconds: ClassVar[float] = 0

    def __init__(self, config: ConnectionConfig) -> None:
        self.config, self.secrets = config, dict(config.secrets)
        url = (config.api_url or self.url).rstrip("/")
        # With only a host, it has the same path as the platform's own.
        url += "" if urlsplit(url).path else urlsplit(self.url).path
        self.web = Web(self.name, url, self.secrets.values())

    @abstractmethod
    def render(self, span: Span) -> str: ...

    @abstractmethod
    def limits(self, chat: Chat, editing: bool) -> Sequence[Limit]:
        """The one that a 429 most likely means comes first."""

    @abstractmethod
    async def post(self, chat: Chat, text: str, buttons: Sequence[Button] = ()) -> str:
        """Returns the message's id."""


class Platform(Outlet):
    @abstractmethod
    async def listen(self, keep: Keep) -> None:
        """Checks the credentials and, unless webhooks bring what is said, fetches that for ever."""

    @abstractmethod
    def hear(self, webhook: ReceiveWebhookRequest) -> tuple[Sequence[Heard], str]:
        """Verifies it before it reads it. Also returns the text to answer with."""

    @abstractmethod
    async def upload(self, chat: Chat, file: Attachment) -> str: ...

    @abstractmethod
    async def download(self, file: File) -> bytes: ...

    async def edit(self, chat: Chat, message_id: str, text: str) -> None:
        """It takes any buttons away. Only if it `edits`, as for `delete`."""
        raise NotImplementedError

    async def delete(self, chat: Chat, message_id: str) -> None:
        raise NotImplementedError

    async def show_typing(self, chat: Chat, ref: str) -> None:
        """`ref` is that of the last message heard there. Only if it has `typing_seconds`."""
        raise NotImplementedError

    async def answer_click(self, click: Clicked, text: str) -> bool:
        """Tells only whoever clicked, if there is a text. Returns whether it has a way to."""
        return False


def require_same(given: str, wanted: str) -> None:
    if not hmac.compare_digest(given.encode(), wanted.encode()):
        raise Unauthenticated("The webhook's signature or secret is wrong.")


def signature(secret: str, data: bytes) -> str:
    return hmac.new(secret.encode(), data, "sha256").hexdigest()


def location_in_words(location: Json) -> str:
    return f"[A place: {location.get('latitude')}, {location.get('longitude')}]"
