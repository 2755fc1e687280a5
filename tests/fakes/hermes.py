"""A fake of Hermes' API server. The driver contract runs on it and on the real one."""

import asyncio
import contextlib
import json
import time
import uuid
from dataclasses import dataclass, field

from aiohttp import web

from tests.fakes import model
from tests.waiting import fakes_host, free_port


@dataclass(eq=False)
class _Run:
    state: dict
    events: asyncio.Queue | None = field(default_factory=asyncio.Queue)
    waiting: list = field(default_factory=list)
    task: asyncio.Task = None

    def push(self, event, status=None, **fields):
        now = time.time()
        if event != "message.delta":
            self.state |= {"status": status or self.state["status"], "last_event": event}
            self.state |= {"updated_at": now} | (fields if event.startswith("run.") else {})
        if self.events:
            self.events.put_nowait({"event": event, "timestamp": now, **fields})


class FakeHermes:
    def __init__(self):
        self.port, self.token = free_port(), f"fake-hermes-{uuid.uuid4().hex}"
        self.url = f"http://{fakes_host()}:{self.port}"
        self.runs, self.sessions, self.requests = {}, {}, []
        self.before_answer = None  # awaited just before an approval's answer is taken
        self._ran, self._endings = [], {}

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def start(self):
        @web.middleware
        async def admit(request, handler):
            if request.headers.get("Authorization") != f"Bearer {self.token}":
                raise web.HTTPUnauthorized
            answer = await handler(request)
            return web.json_response(answer) if isinstance(answer, dict) else answer

        def page(make):
            async def get(request):
                if (found := make(request.match_info.get("id"))) is None:
                    raise web.HTTPNotFound
                return found

            return get

        app = web.Application(middlewares=[admit], client_max_size=2**26)
        pages = {
            "/v1/capabilities": lambda _: {"features": {"run_submission": True}},
            "/v1/models": lambda _: {"data": [{"id": "hermes-agent"}]},
            "/v1/runs/{id}": lambda id_: self.runs[id_].state if id_ in self.runs else None,
            "/api/sessions": lambda _: {"data": list(self.sessions.values())},
            "/api/sessions/{id}": lambda id_: (
                self.sessions.get(id_) and {"session": self.sessions[id_]}
            ),
            "/api/sessions/{id}/messages": lambda id_: {
                "data": [{"finish_reason": self._endings[id_]}]
            },
        }
        app.add_routes([web.get(path, page(make)) for path, make in pages.items()])
        app.router.add_post("/v1/runs", self._start)
        app.router.add_get("/v1/runs/{id}/events", self._events)
        app.router.add_post("/v1/runs/{id}/approval", self._answer)
        app.router.add_post("/v1/runs/{id}/stop", self._stop)
        self._runner = web.AppRunner(app, shutdown_timeout=0.01, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, fakes_host(), self.port).start()

    async def stop(self, crash=False):
        await self._runner.cleanup()
        runs, self.runs = self.runs.values(), {}
        for run in runs:
            run.task.cancel()
        await asyncio.gather(*(run.task for run in runs), return_exceptions=True)

    def ran_command(self, name="approved.txt"):
        ran = [command for command in self._ran if name in command]
        self._ran = [command for command in self._ran if name not in command]
        return bool(ran)

    def time_out(self):
        """As when `approvals.timeout` has passed."""
        for run in self.runs.values():
            if run.waiting:
                run.waiting.pop(0).set_result("deny")

    async def ask(self, run, command):
        run.waiting.append(answer := asyncio.get_running_loop().create_future())
        choices = ["once", "session", "always", "deny"]
        run.push("approval.request", "waiting_for_approval", command=command, choices=choices)
        if allowed := await answer != "deny":
            self._ran.append(command)
        return allowed

    async def _start(self, request):
        self.requests.append(body := await request.json())
        run = self.runs[id_ := f"run_{uuid.uuid4().hex}"] = _Run({"status": "running"})
        run.task = asyncio.create_task(self._play(run, body))
        return web.json_response({"run_id": id_, "status": "started"}, status=202)

    async def _play(self, run, body):
        counts = dict.fromkeys(("input_tokens", "output_tokens", "cache_read_tokens"), 0)
        row = {"id": body["session_id"], "model": "scripted", "estimated_cost_usd": 0.0, **counts}
        session = self.sessions.setdefault(row["id"], row)
        messages = [(m["role"], m["content"]) for m in body.get("conversation_history", ())]
        messages = [("system", body.get("instructions", "")), *messages, ("user", body["input"])]
        usage = {"input_tokens": 0, "output_tokens": 0}
        while True:
            plan = model.plan(messages, ["terminal"])
            if plan.ending == "hang":
                await asyncio.Future()
            if plan.ending == "reject":
                return run.push("run.failed", "failed", error="HTTP 400: scripted failure")
            chunks = plan.chunks * (1 if plan.ending == "stop" else 4)  # it asks its model to go on
            for chunk in chunks:
                run.push("message.delta", delta=chunk)
                await asyncio.sleep(0.01 if plan.pause is None else plan.pause / 8)
            for totals, added in ((usage, (100, 10)), (session, (70, 10, 30))):
                for name, count in zip(counts, added, strict=False):
                    totals[name] += count
            if not plan.call:
                self._endings[row["id"]] = "stop" if plan.ending == "stop" else "length"
                if plan.ending == "stop":
                    run.push("reasoning.available", text="".join(chunks))
                return run.push("run.completed", "completed", output="".join(chunks), usage=usage)
            run.push("tool.started", tool="terminal", preview="rm -rf gone + 1 command")
            allowed = await self.ask(run, json.loads(plan.call[2])["command"])
            run.push("tool.completed", tool="terminal", error=not allowed)
            messages.append(("tool", "done" if allowed else "BLOCKED"))

    def _run(self, request):
        if request.match_info["id"] not in self.runs:
            raise web.HTTPNotFound
        return self.runs[request.match_info["id"]]

    async def _events(self, request):
        if (run := self._run(request)).events is None:
            raise web.HTTPNotFound
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        try:
            with contextlib.suppress(ConnectionError):
                await response.prepare(request)
                while True:
                    event = await run.events.get()
                    await response.write(f"data: {json.dumps(event)}\n\n".encode())
                    if event["event"].startswith("run."):
                        break
        finally:
            run.events = None
        return response

    async def _answer(self, request):
        run, body = self._run(request), await request.json()
        if self.before_answer:
            await self.before_answer()
        if not run.waiting:
            raise web.HTTPConflict
        for _ in range(len(run.waiting) if body.get("all") else 1):
            run.waiting.pop(0).set_result(body["choice"])
        run.push("approval.responded", "running", choice=body["choice"])
        return {"choice": body["choice"]}

    async def _stop(self, request):
        if not (run := self._run(request)).task.cancel():
            raise web.HTTPNotFound
        run.waiting.clear()
        run.push("run.cancelled", "cancelled")
        return {"status": "stopping"}
