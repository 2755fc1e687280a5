"""Where a browser comes back from signing in to an MCP server. Its `state` is its credential."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from clawplane.core.client import Client
from clawplane.core.errors import PlaneError
from clawplane.facade.responses import HEADERS
from clawplane.v1.proxy_pb2 import FinishSignInRequest, FinishSignInResponse


async def finish_sign_in(client: Client, request: Request) -> Response:
    """A person reads the answer, and it is plain text, so nothing in it can be markup."""
    target = FinishSignInRequest(target=f"{request.url.path}?{request.url.query}")
    try:
        server = (await client.call(target, FinishSignInResponse)).server
    except PlaneError as error:
        return PlainTextResponse(error.explained, 400, HEADERS)
    words = f"You are signed in to {server}. Close this page, and write to the agent again."
    return PlainTextResponse(words, 200, HEADERS)
