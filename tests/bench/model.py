"""An OpenAI-compatible server that answers at once, with as many words as the message says."""

from contextlib import asynccontextmanager

from aiohttp import web

from tests.waiting import free_port

WORD = b'data: {"model":"echo","choices":[{"index":0,"delta":{"content":"word "}}]}\n\n'
END = (
    b'data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}],'
    b'"usage":{"prompt_tokens":100,"completion_tokens":10}}\n\ndata: [DONE]\n\n'
)


@asynccontextmanager
async def serving():
    """Yields its URL."""

    async def models(request):
        return web.json_response({"data": [{"id": "echo"}]})

    async def complete(request):
        count = int((await request.json())["messages"][-1]["content"])
        return web.Response(body=WORD * count + END, content_type="text/event-stream")

    app, port = web.Application(), free_port()
    app.add_routes([web.get("/v1/models", models), web.post("/v1/chat/completions", complete)])
    runner = web.AppRunner(app)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
        yield f"http://127.0.0.1:{port}"
    finally:
        await runner.cleanup()
