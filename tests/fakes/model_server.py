"""Serves the scripted model as OpenAI's chat completions and as Anthropic's messages.

Named as a proxy it refuses every request, so that a runtime under test reaches nothing else.
"""

import contextlib
import json
import os
import select
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.fakes import model
from tests.fakes.model import text_of
from tests.waiting import fakes_host, free_port


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict


class ModelServer:
    def __init__(self, pages=None, token=None, pause=0.1):
        """`pages` are the bodies or statuses that answer GET. With a `token`, it is required."""
        self.port = free_port()
        self.url = f"http://{fakes_host()}:{self.port}"
        self.pages, self.token, self.pause = pages or {}, token, pause
        self.requests = []
        # Each of these answers one request for a reply: a status, a body and headers.
        self.canned = []
        # The most bytes of messages that fit.
        self.window = None
        self.cached = 0  # of the 100 tokens of each prompt
        self.extra_usage = {}
        self.open_replies = 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._server = _Server((fakes_host(), self.port), _Handler)
        self._server.script, self._server.sockets = self, set()
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._server.sockets):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        self.script = self.server.script
        self.server.sockets.add(self.connection)
        with contextlib.suppress(ConnectionError):  # an aborted run hangs up
            super().handle()
        self.server.sockets.discard(self.connection)

    def do_CONNECT(self):
        self._fail(403, "not served here")

    def do_GET(self):
        if not self.path.startswith("/"):
            self.do_CONNECT()
        elif (page := self.script.pages.get(urlsplit(self.path).path)) is None:
            self._fail(404, "no such page")
        elif isinstance(page, int):
            self._fail(page, "scripted failure")
        elif self._admits():
            self._answer(200, page)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        wire = _WIRES.get(urlsplit(self.path).path) if self.path.startswith("/") else None
        if wire is None:
            self.do_CONNECT()
        elif self._admits():
            headers = {name.lower(): value for name, value in self.headers.items()}
            self.script.requests.append(Request(self.path, headers, body))
            self.script.open_replies += 1
            try:
                self._reply(wire(self.script, body), body)
            finally:
                self.script.open_replies -= 1

    def _admits(self):
        given = (self.headers["Authorization"] or "").removeprefix("Bearer ")
        if self.script.token in (None, given, self.headers["x-api-key"]):
            return True
        self._fail(401, f"Incorrect API key provided: {given}")
        return False

    def _reply(self, wire, body):
        script, plan = self.script, model.plan(wire.messages(), wire.tools())
        if script.canned:
            self._answer(*script.canned.pop(0))
        elif script.window and len(json.dumps(body["messages"])) > script.window:
            self._fail(400, wire.overflow)
        elif plan.ending == "reject":
            self._fail(400, "scripted failure")
        elif plan.ending == "hang":
            self._wait(600)
        elif not body.get("stream"):
            if plan.ending in ("cut", "break"):
                self._fail(400, "scripted failure")
            else:
                self._answer(200, wire.whole(plan))
        else:
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event, paced in wire.events(plan):
                self.wfile.write(f"{event}\n\n".encode())
                if paced:
                    self._wait(script.pause if plan.pause is None else plan.pause)

    def _wait(self, seconds):
        if select.select([self.connection], [], [], seconds)[0]:
            raise ConnectionResetError

    def _fail(self, status, message):
        kind = "authentication_error" if status == 401 else "invalid_request_error"
        self._answer(status, {"type": "error", "error": {"type": kind, "message": message}})

    def _answer(self, status, body, headers=()):
        data = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **dict(headers)}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


class _Completions:
    overflow = "This model's maximum context length is 4096 tokens."

    def __init__(self, script, body):
        self._body = body
        self._head = {"id": "scripted", "model": body.get("model", "echo")}
        self._usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        self._usage |= {"prompt_tokens_details": {"cached_tokens": script.cached}}
        self._usage |= script.extra_usage

    def messages(self):
        return [
            (m["role"], text_of({"content": m["content"] or ""})) for m in self._body["messages"]
        ]

    def tools(self):
        return [tool["function"]["name"] for tool in self._body.get("tools", ())]

    def whole(self, plan):
        message = {"role": "assistant", "content": "".join(plan.chunks)}
        choice = {"index": 0, "message": message, "finish_reason": plan.ending}
        return {**self._head, "choices": [choice], "usage": self._usage}

    def events(self, plan):
        yield ": PROCESSING", False
        while plan.ending == "idle":
            yield ": PROCESSING", True
        yield self._chunk({"role": "assistant", "content": None}), True
        for text in plan.thoughts:
            detail = {"type": "reasoning.text", "index": 0, "text": text}
            yield self._chunk({"reasoning": text, "reasoning_details": [detail]}), True
        if plan.thoughts:
            detail = {"type": "reasoning.text", "index": 0, "signature": "signed"}
            yield self._chunk({"reasoning_details": [detail]}), False
        for text in plan.chunks:
            yield self._chunk({"content": text}), True
        if plan.call:
            id_, name, arguments = plan.call
            first = {"id": id_, "type": "function", "function": {"name": name, "arguments": ""}}
            for part in (
                first,
                *({"function": {"arguments": a}} for a in arguments.partition(":")),
            ):
                yield self._chunk({"tool_calls": [{"index": 0, **part}]}), False
        if plan.ending == "break":
            yield self._chunk({}, "error", error={"code": 502, "message": "Provider broke"}), False
        elif plan.ending != "cut":
            finish = "tool_calls" if plan.call else plan.ending
            yield self._chunk({}, finish, usage=self._usage), False
            yield "data: [DONE]", False

    def _chunk(self, delta, finish=None, **fields):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        chunk = {**self._head, "object": "chat.completion.chunk", **fields, "choices": [choice]}
        return f"data: {json.dumps(chunk)}"


class _Messages:
    overflow = "prompt is too long: 5000 tokens > 4096 maximum"

    def __init__(self, script, body):
        self._body = body
        usage = {"input_tokens": 100 - script.cached, "cache_read_input_tokens": script.cached}
        self._message = {
            "id": f"msg_{len(script.requests)}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [],
            "stop_reason": None,
            "usage": {**usage, "cache_creation_input_tokens": 0, "output_tokens": 1},
        }

    def messages(self):
        said = [("system", text_of({"content": self._body.get("system", "")}))]
        for message in self._body["messages"]:
            blocks = message["content"] if isinstance(message["content"], list) else []
            results = [block for block in blocks if block["type"] == "tool_result"]
            said += [("tool", text_of(r)) for r in results] or [(message["role"], text_of(message))]
        return said

    def tools(self):
        return [tool["name"] for tool in self._body.get("tools", ())]

    def whole(self, plan):
        content = [{"type": "text", "text": "".join(plan.chunks)}]
        return {**self._message, "content": content, "stop_reason": "end_turn"}

    def events(self, plan):
        yield self._event("message_start", message=self._message), True
        yield self._event("ping"), False
        blocks = []
        if plan.thoughts:
            deltas = [{"type": "thinking_delta", "thinking": text} for text in plan.thoughts]
            deltas.append({"type": "signature_delta", "signature": "signed"})
            blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
        if plan.chunks:
            deltas = [{"type": "text_delta", "text": text} for text in plan.chunks]
            blocks.append(({"type": "text", "text": ""}, deltas))
        if plan.call:
            id_, name, arguments = plan.call
            parts = ("", *arguments.partition(":"))
            deltas = [{"type": "input_json_delta", "partial_json": part} for part in parts]
            blocks.append(({"type": "tool_use", "id": id_, "name": name, "input": {}}, deltas))
        for index, (block, deltas) in enumerate(blocks):
            yield self._event("content_block_start", index=index, content_block=block), False
            for delta in deltas:
                yield self._event("content_block_delta", index=index, delta=delta), not plan.call
            if plan.ending == "break":
                error = {"type": "overloaded_error", "message": "Provider broke"}
                yield self._event("error", error=error), False
            if plan.ending in ("cut", "break"):
                return
            yield self._event("content_block_stop", index=index), False
        stop = "tool_use" if plan.call else "max_tokens" if plan.ending == "length" else "end_turn"
        usage = {"output_tokens": 10}
        yield self._event("message_delta", delta={"stop_reason": stop}, usage=usage), False
        yield self._event("message_stop"), False

    def _event(self, kind, **fields):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}"


_WIRES = {"/v1/chat/completions": _Completions, "/v1/messages": _Messages}

if __name__ == "__main__":  # in a container of its own
    os.environ["FAKES_HOST"] = "0.0.0.0"
    server = ModelServer(token=sys.argv[1], pause=0.01)
    server.port = 8000
    server.start()
    threading.Event().wait()
