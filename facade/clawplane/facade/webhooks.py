"""The door for chat platforms. It needs no token: the channels service checks each signature."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from clawplane.core.client import Client
from clawplane.facade.requests import read_bytes
from clawplane.facade.responses import HEADERS
from clawplane.v1.channel_pb2 import ReceiveWebhookRequest, ReceiveWebhookResponse

# WhatsApp's are the largest, at 3 MB.
_MAX_BYTES = 4 * 2**20


async def receive(client: Client, request: Request) -> Response:
    webhook = ReceiveWebhookRequest(
        connection=request.path_params["connection"],
        method="POST" if request.method == "POST" else "GET",
        query=dict(request.query_params),
        headers={k: v for k, v in request.headers.items() if k.startswith(("x-", "content-type"))},
        body=await read_bytes(request, _MAX_BYTES),
    )
    return PlainTextResponse(
        (await client.call(webhook, ReceiveWebhookResponse)).text, 200, HEADERS
    )
