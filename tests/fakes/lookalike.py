"""A fake of Claw3D's gateway-shaped adapters, with the quirks of both."""

import asyncio
import contextlib
import itertools
import json
import uuid
from collections import defaultdict

from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from tests.fakes import model
from tests.waiting import fakes_host, free_port

_METHODS = (
    *("agents.list", "agents.create", "agents.delete", "agents.update", "agents.files.get"),
    *("agents.files.set", "sessions.list", "sessions.reset", "chat.send", "chat.abort"),
    *("chat.history", "agent.wait", "config.get", "config.set", "exec.approvals.set", "cron.list"),
)


class FakeLookalike:
    token = ""

    def __init__(self):
        self.port = free_port()
        self.url = f"ws://{fakes_host()}:{self.port}"
        self._agents, self._files, self._runs = {"hermes": "Hermes"}, {}, {}
        self._histories = defaultdict(list)
        self._tasks = []

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def start(self):
        self._server = await serve(self._handle, fakes_host(), self.port)

    async def stop(self, crash=False):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._runs.clear()
        self._server.close()
        await self._server.wait_closed()

    async def _handle(self, socket):
        async def send(**frame):
            with contextlib.suppress(ConnectionClosed):
                await socket.send(json.dumps(frame))

        await send(type="event", event="connect.challenge", payload={"nonce": "n"})
        with contextlib.suppress(ConnectionClosed):
            async for data in socket:
                request = json.loads(data)
                payload = self._call(request["method"], request["params"], send)
                await send(type="res", id=request["id"], ok=True, payload=payload or {})

    def _call(self, method, params, send):
        file = (params.get("agentId"), params.get("name"))
        match method:
            case "connect":
                hello = {"protocol": 3, "adapterType": "hermes", "features": {"methods": _METHODS}}
                return hello | {"auth": {"scopes": ["operator.admin"]}}
            case "agents.list":
                agents = [{"id": id_, "name": name} for id_, name in self._agents.items()]
                return {"defaultId": "hermes", "mainKey": "main", "agents": agents}
            case "agents.create":
                self._agents[id_ := f"agent-{uuid.uuid4().hex[:6]}"] = params["name"]
                return {"agentId": id_}
            case "agents.update":
                self._agents[params["agentId"]] = params["name"]
            case "agents.delete":
                del self._agents[params["agentId"]]
            case "agents.files.get":
                return {"file": self._files.get(file, {"missing": True})}
            case "agents.files.set":
                self._files[file] = {"content": params["content"]}
            case "sessions.reset":
                self._histories.pop(params["key"], None)
            case "chat.history":
                return {"messages": self._histories[params["sessionKey"]]}
            case "agent.wait":
                return {"status": "running" if params["runId"] in self._runs else "done"}
            case "chat.abort":  # no event follows
                task = self._runs.pop(params["runId"], None)
                return {"ok": True, "aborted": int(bool(task and task.cancel()))}
            case "chat.send":
                self._tasks.append(asyncio.create_task(self._play(params, send)))
                self._runs[params["idempotencyKey"]] = self._tasks[-1]
                return {"status": "started", "runId": params["idempotencyKey"]}
        return None

    async def _play(self, params, send):
        run_id, key, seqs = params["idempotencyKey"], params["sessionKey"], itertools.count()
        turn = [{"role": "user", "content": params["message"]}]
        plan = model.plan([(m["role"], m["content"]) for m in self._histories[key] + turn], [])
        if plan.ending == "hang":
            await asyncio.Future()

        async def chat(state):
            payload = {"runId": run_id, "sessionKey": key, "state": state, "message": reply}
            await send(type="event", event="chat", seq=next(seqs), payload=payload)

        reply = {"role": "assistant", "content": ""}
        # A model's failure comes as an empty reply, and a broken reply as a whole one.
        for chunk in () if plan.ending == "reject" else plan.chunks:
            reply["content"] += chunk
            await chat("delta")
            await asyncio.sleep(0.01 if plan.pause is None else plan.pause / 8)
        self._histories[key] += [*turn, reply]
        await chat("final")
        del self._runs[run_id]
