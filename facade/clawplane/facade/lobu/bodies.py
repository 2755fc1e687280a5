"""What Lobu's clients send."""

from typing import Annotated, Any, Literal, TypeVar

import msgspec
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from clawplane.core import attachments
from clawplane.core.errors import InvalidArgument, TooLarge, Unsupported
from clawplane.core.openclaw import Json, Shape
from clawplane.core.rpcs import MAX_REQUEST_BYTES
from clawplane.facade.requests import read_body
from clawplane.v1.file_pb2 import Attachment

T = TypeVar("T")

_Name = Annotated[str, msgspec.Meta(max_length=200, pattern=r"^[^\x00-\x1f\x7f]*\Z")]
# They set up a sandbox, which an agent of another runtime does not have.
_UNSUPPORTED = ("dryRun", "networkConfig", "mcpServers", "nix")


class Create(Shape):
    agent_id: _Name = ""
    user_id: _Name = ""
    thread: _Name = ""
    force_new: bool = False
    provider: _Name = ""
    model: _Name = ""


class _Slack(Shape):
    channel: str = ""
    thread: str = ""


class Message(Shape):
    content: str = ""
    message: str = ""
    message_id: _Name = ""
    platform: Literal["api", "slack", "telegram", "whatsapp"] = "api"
    slack: _Slack = msgspec.field(default_factory=_Slack)
    telegram: dict[str, str | int] = {}
    whatsapp: dict[str, str | int] = {}

    @property
    def chat(self) -> str:
        """On its platform, with any thread."""
        return {
            "slack": f"{self.slack.channel}:{self.slack.thread}".rstrip(":"),
            "telegram": str(self.telegram.get("chatId", "")),
            "whatsapp": str(self.whatsapp.get("chat", "")),
        }.get(self.platform, "")


class Answer(Shape):
    request_id: _Name
    decision: Literal["1h", "24h", "always", "deny"]


async def read_create(request: Request) -> Create:
    has_body = (
        request.headers.get("content-length", "0") != "0" or "transfer-encoding" in request.headers
    )
    fields = await read_body(request, "request") if has_body else {}
    if name := next((name for name in _UNSUPPORTED if fields.get(name)), None):
        raise Unsupported(f"{name} is not supported.", remedy="Leave it out.")
    return convert(fields, Create)


async def read_message(request: Request) -> tuple[Message, list[Attachment]]:
    if not request.headers.get("content-type", "").startswith("multipart/"):
        return convert(await read_body(request, "request"), Message), []
    most = attachments.MAX_BYTES + MAX_REQUEST_BYTES
    if int(request.headers.get("content-length", most + 1)) > most:
        raise TooLarge(attachments.TOO_LARGE, remedy="The request needs a Content-Length.")
    parser = MultiPartParser(request.headers, request.stream(), max_part_size=MAX_REQUEST_BYTES)
    parser.spool_max_size = most  # a container may have nowhere to write
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError, ClientDisconnect) as error:
        raise InvalidArgument(f"The form cannot be read: {error}") from None
    fields: Json = {}
    files = []
    for name, value in form.multi_items():
        outer, _, inner = name.partition(".")
        if isinstance(value, UploadFile):
            files.append(
                Attachment(
                    name=value.filename, media_type=value.content_type, content=await value.read()
                )
            )
        elif inner and isinstance(fields.setdefault(outer, {}), dict):
            fields[outer][inner] = value
        else:
            fields[name] = value
    await form.close()
    if (
        len(files) > attachments.MAX_FILES
        or sum(len(f.content) for f in files) > attachments.MAX_BYTES
    ):
        raise TooLarge(attachments.TOO_LARGE)
    return convert(fields, Message), files


def convert(fields: dict[str, Any], shape: type[T]) -> T:
    try:
        return msgspec.convert({k: v for k, v in fields.items() if v is not None}, shape)
    except msgspec.ValidationError as error:
        raise InvalidArgument(f"{error}.") from None
