"""A gateway that answers at once, and sends events as fast as it is told to."""

import asyncio
import json
import os
import random
import time
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode

AGENTS = [f"agent-{n}" for n in range(20)]
SENTENCE = (
    "the agent read three files then ran tests and wrote a short naïve summary 完成 for review"
)
WORDS = SENTENCE.split()
CANNED = {
    "sessions.list": {"sessions": []},
    "sessions.subscribe": {"subscribed": True},
    "chat.history": {"messages": []},
    "exec.approval.list": [],
}


class Gateway:
    """Accepts protocol 3 or 4, answers every request at once and sends events on demand."""

    def __init__(self):
        self.ws, self.seq, self.marks = None, 0, 0
        self.protocol, self.agents = 3, AGENTS
        self.started, self.last_started_at = [], 0
        self.random = random.Random()

    async def handle(self, ws):
        challenge = {"nonce": os.urandom(16).hex(), "ts": int(time.time() * 1000)}
        with suppress(ConnectionClosed):
            await ws.send(
                json.dumps({"type": "event", "event": "connect.challenge", "payload": challenge})
            )
            async for raw in ws:
                request = json.loads(raw)
                reply = {
                    "type": "res",
                    "id": request["id"],
                    "ok": True,
                    "payload": self.answer(request),
                }
                await ws.send(json.dumps(reply))
                if request["method"] == "connect":
                    self.ws, self.seq = ws, 0
                elif request["method"] == "chat.send":
                    params = request["params"]
                    self.started.append(params["idempotencyKey"])
                    self.last_started_at = time.perf_counter()
                    ws.transport.write(
                        self.reply(0, params["idempotencyKey"], params["sessionKey"])[0]
                    )

    def answer(self, request):
        method, params = request["method"], request.get("params") or {}
        if method == "connect":
            self.protocol = min(4, params["maxProtocol"])
            return {
                "type": "hello-ok",
                "protocol": self.protocol,
                "server": {"version": "bench", "connId": os.urandom(8).hex()},
                "features": {
                    "methods": ["chat.send", "agents.list", *CANNED],
                    "events": ["chat", "agent"],
                },
                "snapshot": {},
                "auth": {"role": "operator", "scopes": params.get("scopes", [])},
                "policy": {
                    "maxPayload": 26214400,
                    "maxBufferedBytes": 52428800,
                    "tickIntervalMs": 600000,
                },
            }
        if method == "chat.send":
            return {"runId": params["idempotencyKey"], "status": "started"}
        if method == "agents.list":
            listed = [{"id": agent} for agent in self.agents]
            return {"defaultId": self.agents[0], "mainKey": "main", "agents": listed}
        return CANNED.get(method, {})

    def frame(self, event, payload):
        self.seq += 1
        text = json.dumps(
            {"type": "event", "event": event, "payload": payload, "seq": self.seq},
            ensure_ascii=False,
        )
        return Frame(Opcode.TEXT, text.encode()).serialize(mask=False)

    def text(self, words):
        return " ".join(self.random.choices(WORDS, k=words))

    def marked(self):
        """One tool event of about 450 bytes: a kind that no server may merge or drop."""
        self.marks += 1
        agent = self.random.choice(AGENTS)
        data = {
            "phase": "result",
            "name": "read",
            "toolCallId": f"call-{self.marks}",
            "result": self.text(40),
        }
        return self.frame(
            "agent",
            {
                "runId": f"run-{agent}-{self.marks // 1000}",
                "sessionKey": f"agent:{agent}:main",
                "stream": "tool",
                "seq": self.marks,
                "ts": int(time.time() * 1000),
                "data": data,
                "mark": self.marks,
            },
        )

    def reply(self, chunks, run_id=None, session=None):
        pieces = [self.text(4) + " " for _ in range(chunks)]
        return [frame for frames in self.streamed(pieces, run_id, session) for frame in frames]

    def streamed(self, pieces, run_id=None, session=None):
        """Yields each piece's frames as OpenClaw sends them: twice, with the whole text so far."""
        session = session or f"agent:{self.random.choice(AGENTS)}:main"
        run = {"runId": run_id or os.urandom(16).hex(), "sessionKey": session}
        text = "" if pieces else "Done."
        for n, piece in enumerate([*pieces, ""]):
            text, frames = text + piece, []
            message = {
                "role": "assistant",
                "content": [{"type": "text", "text": text}],
                "timestamp": n,
            }
            payload = {
                **run,
                "seq": n + 1,
                "state": "delta" if piece else "final",
                "message": message,
            }
            if piece and self.protocol >= 4:
                payload["deltaText"] = piece
            if piece:
                data = {"text": text, "delta": piece}
                frames.append(
                    self.frame(
                        "agent", {**run, "stream": "assistant", "data": data, "seq": n + 1, "ts": n}
                    )
                )
            yield [*frames, self.frame("chat", payload)]

    async def send(self, frames):
        for start in range(0, len(frames), 200):
            self.ws.transport.write(b"".join(frames[start : start + 200]))
            await self.ws.drain()
            await asyncio.sleep(0)
