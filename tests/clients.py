"""A running Clawplane as its users reach it: over HTTP and SSE, and over gRPC."""

import asyncio
import contextlib
import json
import uuid
from dataclasses import dataclass

import aiohttp
import grpc
from prometheus_client.parser import text_string_to_metric_families

from clawplane.cli import hosting
from clawplane.cli.setup import Setup
from clawplane.core import codec
from clawplane.v1 import (
    approval_pb2,
    approval_pb2_grpc,
    event_pb2,
    event_pb2_grpc,
    run_pb2,
    run_pb2_grpc,
)
from tests.fakes.model import text_of
from tests.waiting import PATIENCE, until


def new_session(agent="main"):
    return f"agent:{agent}:{uuid.uuid4().hex[:8]}"


class Api:
    def __init__(self, url, grpc_address, token, in_one_process=True):
        self.url, self.grpc_address, self.token = url, grpc_address, token
        self.in_one_process = in_one_process
        self.metadata = (("authorization", f"Bearer {token}"),)

    async def __aenter__(self):
        self.http = aiohttp.ClientSession(
            self.url,
            cookie_jar=aiohttp.DummyCookieJar(),
            connector=aiohttp.TCPConnector(limit=0, force_close=True),
            read_bufsize=2**25,
            timeout=aiohttp.ClientTimeout(),
        )
        options = (("grpc.enable_http_proxy", 0), ("grpc.max_reconnect_backoff_ms", 200))
        self.channel = grpc.aio.insecure_channel(self.grpc_address, options)
        return self

    async def __aexit__(self, *_):
        await self.http.close()
        await self.channel.close()

    async def request(self, verb, path, headers=None, **options):
        """Returns the status and the body."""
        headers = dict(self.metadata) if headers is None else headers
        async with self.http.request(verb, path, headers=headers, **options) as response:
            return response.status, await response.json()

    async def ok(self, verb, path, **options):
        status, body = await self.request(verb, path, **options)
        assert status == 200, body
        return body

    async def get(self, route, **query):
        return await self.ok("GET", f"/api/runtime/{route}", params=query)

    async def intent(self, name, /, profile="", **body):
        path = f"/api/intents/{name}"
        return (await self.ok("POST", path, params={"profile": profile}, json=body))["payload"]

    async def post(self, name, /, **body):
        """An intent's status and whole body."""
        return await self.request("POST", f"/api/intents/{name}", json=body)

    async def new_agent(self):
        return (await self.intent("agent-create", name=f"Agent {uuid.uuid4().hex[:6]}"))["agentId"]

    async def call(self, method, profile="", **params):
        body = {"profile": profile, "method": method, "params": params}
        return (await self.ok("POST", "/api/runtime/call", json=body))["payload"]

    async def put_profile(self, name, **body):
        return (await self.ok("PUT", f"/api/studio/profiles/{name}", json=body))["profile"]

    async def attach(self, gateway, name="openclaw", url=None, local=False):
        folder = str(gateway.home / ".openclaw") if local else ""
        await self.put_profile(name, url=url or gateway.url, token=gateway.token, folder=folder)
        await self.status("connected", name)

    async def status(self, wanted, profile=""):
        """Waits for a status or a reason, and returns the summary's answer."""

        async def probe():
            with contextlib.suppress(aiohttp.ClientConnectionError):
                params = {"profile": profile}
                status, body = await self.request("GET", "/api/runtime/summary", params=params)
                return status == 200 and wanted in body["summary"].values() and body

        return await until(probe)

    async def ready(self, path="/readyz"):
        async def probe():
            with contextlib.suppress(aiohttp.ClientConnectionError):
                return (await self.request("GET", path))[0] == 200

        await until(probe)

    async def all_up(self):
        async def probe():
            return all(up for name, up in (await self.metrics()).items() if "service_up" in name)

        await self.ready()
        await until(probe)

    async def send(self, message, session=None, profile="", key=None):
        """Returns the run's id."""
        fields = {
            "sessionKey": session or new_session(),
            "idempotencyKey": key or str(uuid.uuid4()),
        }
        return (await self.intent("chat-send", profile, message=message, **fields))["runId"]

    async def run(self, run_id, profile=""):
        return (await self.get(f"runs/{run_id}", profile=profile))["run"]

    async def ended(self, run_id, profile=""):
        waited = await self.intent("agent-wait", profile, runId=run_id, timeoutMs=PATIENCE * 1000)
        assert waited["status"] != "timeout", await self.run(run_id, profile)
        return waited["run"]

    async def streaming(self, run_id, profile=""):
        async def probe():
            return (await self.run(run_id, profile))["text"]

        await until(probe)

    async def idle(self, session):
        """A gateway stays busy with a session for a moment after the reply."""

        async def probe():
            rows = (await self.call("sessions.list", search=session))["sessions"]
            return not any(row["hasActiveRun"] for row in rows)

        await until(probe)

    async def pending(self, count=1, **query):
        async def probe():
            approvals = (await self.get("approvals", state="pending", **query))["approvals"]
            return len(approvals) == count and approvals

        return await until(probe)

    async def transcript(self, session, profile=""):
        body = await self.get("agents/main/history", sessionKey=session, profile=profile)
        return [(message["role"], text_of(message)) for message in body["messages"]]

    async def submit(self, message, agent="main", **fields):
        """Returns the job's id."""
        body = {"agent": agent, "message": message, "idempotencyKey": str(uuid.uuid4()), **fields}
        return (await self.intent("job-submit", **body))["jobId"]

    async def job(self, job_id):
        return (await self.get(f"jobs/{job_id}"))["job"]

    async def job_ended(self, job_id):
        job = (await self.get(f"jobs/{job_id}", waitMs=PATIENCE * 1000))["job"]
        assert job["endedAt"], job
        return job

    async def job_with(self, job_id, field, words=""):
        """Waits until a field of the job holds the words."""

        async def probe():
            job = await self.job(job_id)
            return job[field] and words in job[field] and job

        return await until(probe)

    async def pages(self, route, key, **query):
        found, token = [], ""
        while token is not None:
            page = await self.get(route, **query, pageToken=token)
            found, token = found + page[key], page["nextPageToken"]
        return found

    async def remember(self, *facts, space=""):
        """Takes texts or whole facts, and returns their ids."""
        facts = [{"content": fact} if isinstance(fact, str) else fact for fact in facts]
        return (await self.intent("memory-save", space=space, facts=facts))["ids"]

    async def recall(self, q="", **query):
        return [fact["content"] for fact in (await self.get("memory", q=q, **query))["facts"]]

    async def agent_token(self, agent):
        name = f"t{uuid.uuid4().hex[:8]}"
        return (await self.intent("token-create", name=name, role="agent", agent=agent))["token"]

    async def mcp(self, method, params, token=None, path="/mcp"):
        """The status and the body."""
        headers = {
            "authorization": f"Bearer {token or self.token}",
            "accept": "application/json, text/event-stream",
        }
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return await self.request("POST", path, headers, json=body)

    async def tool(self, tool, token=None, path="/mcp", /, **arguments):
        """What it returns, parsed. A failure is a string."""
        status, body = await self.mcp(
            "tools/call", {"name": tool, "arguments": arguments}, token, path
        )
        assert status == 200, body
        text = body["result"]["content"][0]["text"]
        return text if body["result"].get("isError") else json.loads(text)

    async def deliveries(self, count, **query):
        """Waits until there are that many, and returns them, newest first."""

        async def probe():
            return (
                len(found := await self.pages("deliveries", "deliveries", **query)) == count
                and found
            )

        return await until(probe)

    async def messages_sent(self):
        """Of all jobs, oldest first."""
        return [job["message"] for job in reversed(await self.pages("jobs", "jobs"))]

    async def alerts(self):
        return [alert["key"] for alert in (await self.get("alerts"))["alerts"]]

    async def metrics(self, url="/metrics"):
        """By name, followed by the labels' values."""
        async with self.http.get(url, headers=dict(self.metadata)) as response:
            families = text_string_to_metric_families(await response.text())
        samples = (sample for family in families for sample in family.samples)
        return {
            " ".join((s.name.removeprefix("clawplane_"), *s.labels.values())): s.value
            for s in samples
        }

    async def head(self):
        return (await self.get("summary"))["summary"]["outboxHead"]

    @contextlib.asynccontextmanager
    async def stream(self, after=None, **query):
        headers = dict(self.metadata) | ({} if after is None else {"Last-Event-ID": str(after)})
        async with self.http.get("/api/runtime/stream", params=query, headers=headers) as response:
            assert response.status == 200, await response.text()
            yield Stream(response)


@contextlib.asynccontextmanager
async def plane_in(state_dir, token=None, **setup):
    """Runs every service in this process."""
    async with (
        hosting.plane(Setup(state_dir, **setup)) as doors,
        Api(doors.url, doors.grpc_address, token or doors.token) as api,
    ):
        yield api


@dataclass
class Frame:
    id: int
    type: str
    data: dict

    @property
    def payload(self):
        return self.data.get("payload")


class Stream:
    def __init__(self, response):
        self.response = response
        self.seen = []

    async def next(self):
        async with asyncio.timeout(PATIENCE):
            while (block := await self.response.content.readuntil(b"\n\n")).startswith(b":"):
                pass
        if not block.endswith(b"\n\n"):
            raise EOFError
        lines = [line.split(": ", 1) for line in block.decode().removesuffix("\n\n").split("\n")]
        assert [name for name, _ in lines] == ["id", "event", "data"]
        (_, id_), (_, kind), (_, data) = lines
        self.seen.append(Frame(int(id_), kind, json.loads(data)))
        return self.seen[-1]

    async def until(self, kind, **fields):
        """Reads up to a frame of this type or gateway event name, with these fields."""
        while True:
            frame = await self.next()
            known = frame.data | (frame.payload if isinstance(frame.payload, dict) else {})
            if kind in (frame.type, frame.data.get("event")) and fields.items() <= known.items():
                return frame


class HttpChat:
    """One message and its reply, as an HTTP client follows them."""

    def __init__(self, api):
        self.api, self.session, self.run_id = api, new_session(), str(uuid.uuid4())

    async def updates(self, message):
        """Yields ("reply", text so far), ("approval", id, command) and last ("ended", run)."""
        async with self.api.stream(await self.api.head(), session=self.session) as stream:
            await self.api.send(message, self.session, key=self.run_id)
            while (frame := await stream.next()).type != "run.ended":
                if frame.data.get("event") == "chat" and "message" in frame.payload:
                    yield "reply", text_of(frame.payload["message"])
                elif frame.data.get("event") == "exec.approval.requested":
                    yield "approval", frame.payload["id"], frame.payload["request"]["command"]
        yield "ended", await self.api.run(self.run_id)

    async def resolve(self, approval_id, decision):
        await self.api.intent("exec-approval-resolve", id=approval_id, decision=decision)

    async def abort(self):
        fields = {"sessionKey": self.session, "runId": self.run_id}
        return (await self.api.intent("chat-abort", **fields))["runIds"]


class GrpcChat(HttpChat):
    """The same through the generated stubs, with no JSON parsed."""

    async def updates(self, message):
        runs = run_pb2_grpc.RunServiceStub(self.api.channel)
        events = event_pb2_grpc.EventServiceStub(self.api.channel)
        request = run_pb2.SendMessageRequest(
            session_key=self.session, message=message, idempotency_key=self.run_id
        )
        sent = await runs.SendMessage(request, metadata=self.api.metadata)
        watch = event_pb2.WatchRunRequest(profile=sent.profile, run_id=sent.run_id)
        async for response in events.WatchRun(
            watch, metadata=self.api.metadata, timeout=PATIENCE * 3
        ):
            for heard in (event.gateway_event for event in response.events):
                if heard.reply:
                    yield "reply", heard.reply
                elif heard.approval.state == approval_pb2.APPROVAL_STATE_PENDING:
                    yield "approval", heard.approval.id, heard.approval.command
        yield "ended", codec.to_json(response.run)

    async def resolve(self, approval_id, decision):
        name = "DECISION_" + decision.upper().replace("-", "_")
        request = approval_pb2.ResolveApprovalRequest(id=approval_id, decision=name)
        stub = approval_pb2_grpc.ApprovalServiceStub(self.api.channel)
        await stub.ResolveApproval(request, metadata=self.api.metadata)

    async def abort(self):
        request = run_pb2.AbortRunRequest(session_key=self.session, run_id=self.run_id)
        stub = run_pb2_grpc.RunServiceStub(self.api.channel)
        return list((await stub.AbortRun(request, metadata=self.api.metadata)).run_ids)
