"""A deterministic OpenAI-compatible model server. The last marker in a prompt picks the reply.

(none)    stream REPLY in five chunks
@exec     call the `exec` tool, then report its result
@slow     stream for a minute
@long     stream LONG_REPLY, which is longer than a gateway's history returns by default
@tools    name the tools on offer
@reject   answer HTTP 400

Named as a proxy it refuses every request, so that a runtime under test reaches nothing else.
"""

import contextlib
import itertools
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CHUNKS = {
    "": ["Hello ", "from ", "the ", "scripted ", "model."],
    "slow": [f"tick{n} " for n in range(120)],
    "long": [f"Part {n}: {'naïve 完成 words ' * 20}end.\n" for n in range(40)],
}
REPLY = "".join(CHUNKS[""])
LONG_REPLY = "".join(CHUNKS["long"]).strip()
COMMAND = "touch approved.txt"

_PAUSES = {"": 0.1, "slow": 0.5, "long": 0.15}
_USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
_call_ids = itertools.count(1)


def marker_of(prompt):
    return ["", *re.findall(r"@(exec|slow|long|tools|reject)\b", prompt)][-1]


@contextlib.contextmanager
def serving():
    """Yields the server's URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def _script(messages, tools):
    """Returns the deltas, the finish reason and the pause between deltas; or None to refuse."""
    turn = list(itertools.takewhile(lambda m: m["role"] != "assistant", reversed(messages)))
    for message in turn:
        if message["role"] == "tool":
            return [{"content": "Tool said: "}, {"content": _text_of(message)[:300]}], "stop", 0.1
    marker = marker_of("\n".join(_text_of(m) for m in reversed(turn) if m["role"] == "user"))
    if marker == "reject":
        return None
    if marker == "tools":
        names = (tool["function"]["name"] for tool in tools)
        return [{"content": " ".join(["Tools:", *names])}], "stop", 0
    if marker == "exec":
        function = {"name": "exec", "arguments": json.dumps({"command": COMMAND})}
        call = {
            "index": 0,
            "id": f"call{next(_call_ids)}",
            "type": "function",
            "function": function,
        }
        return [{"tool_calls": [call]}], "tool_calls", 0
    return [{"content": chunk} for chunk in CHUNKS[marker]], "stop", _PAUSES[marker]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._fail(403, "not served here")

    do_CONNECT = do_GET

    def do_POST(self):
        if self.path != "/v1/chat/completions":
            self.do_GET()
            return
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        plan = _script(body["messages"], body.get("tools", ()))
        if plan is None:
            self._fail(400, "scripted failure")
            return
        deltas, finish, pause = plan
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        with contextlib.suppress(ConnectionError):  # an aborted run hangs up
            for delta in [{"role": "assistant"}, *deltas]:
                self._chunk(delta, None)
                time.sleep(pause)
            self._chunk({}, finish, usage=_USAGE)
            self.wfile.write(b"data: [DONE]\n\n")

    def _chunk(self, delta, finish, **fields):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        chunk = {"id": "scripted", "object": "chat.completion.chunk", "model": "echo", **fields}
        self.wfile.write(f"data: {json.dumps({**chunk, 'choices': [choice]})}\n\n".encode())

    def _fail(self, status, message):
        data = json.dumps({"error": {"message": message}}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
