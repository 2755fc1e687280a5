"""Walks every RPC and every route: none is reachable without its role, and none tells a secret."""

import asyncio
import json
import logging
import re

import grpc
import pytest

from clawplane.core import codec
from clawplane.core.callers import ADMIN
from clawplane.core.fields import words_of
from clawplane.core.rpcs import RPCS
from clawplane.facade.routes import ROUTES, STREAM_PATH
from clawplane.v1 import event_pb2, event_pb2_grpc
from clawplane.v1.options_pb2 import Role
from tests.clients import Api
from tests.studio import job_for

ROLES = words_of(Role.DESCRIPTOR)
# Written out, so that loosening a role in a proto cannot go unnoticed.
ABOVE_VIEWER = {
    "operator": {
        *("SendMessage", "AbortRun", "ResolveApproval", "UpdateSession", "ResetSession"),
        *("CreateAgent", "RenameAgent", "SetAgentModel", "SetAgentFile", "UpdateStudioSettings"),
        *("AddCronJob", "RunCronJob", "RemoveCronJob", "RemoveAgentCronJobs", "RestoreCronJobs"),
        *("SubmitJob", "MessageAgent", "HandOff", "CancelJob", "RetryJob"),
        *("SetSchedule", "RemoveSchedule", "RunSchedule", "PauseFleet", "ResumeFleet"),
        *("SaveFacts", "ForgetFact", "PutEntity", "DeleteEntity", "PutType", "DeleteType"),
        *("PutRelationship", "DeleteRelationship"),
        *("PairSender", "RemoveSender", "RetryDelivery", "DismissAlert", "StopSandbox"),
    },
    "admin": {
        *("DeleteAgent", "RestoreAgent", "TrashAgentState", "RestoreAgentState"),
        *("UpdatePermissions", "SetExecApprovals", "CallGateway", "ImportEvents"),
        *("InstallSkill", "UpdateSkill", "RemoveSkill", "SetSkillAllowlist"),
        *("PutProfile", "DeleteProfile", "Disconnect", "TestConnection", "TestProfile"),
        *("SetBudget", "CreateToken", "RevokeToken", "ListTokens", "ListAudit"),
        *("ExportMemory", "ImportMemory", "SetWiring", "ConnectGateway"),
        *("ResetWorkspace", "ForgetWorker", "Backup"),
    },
}


NO_ITEMS = {"jobs": [], "facts": [], "records": []}


def bearer(token):
    return {"authorization": f"Bearer {token}"} if token else {}


def path_of(route, value="x"):
    return re.sub(r"\{.*\}", value, route.path) + (f"?{route.when[0]}=main" if route.when else "")


@pytest.fixture
async def tokens(api):
    """By role. No role stands for no token, and for a wrong one."""
    made = {
        n: (await api.intent("token-create", name=f"a-{r}", role=r, agent="demo" * (r == "agent")))[
            "token"
        ]
        for n, r in ROLES.items()
    }
    return [(0, ""), (0, "wrong" * 8), *made.items()]


def test_only_reads_are_open_to_viewers():
    for rpc in (rpc for rpc in RPCS.values() if rpc.public):
        role = next((role for role, names in ABOVE_VIEWER.items() if rpc.name in names), "viewer")
        assert ROLES[rpc.role] == role, rpc.name
        assert role != "viewer" or re.match("Get|List|Search|Stream|Watch|Wait", rpc.name)


async def test_no_route_is_reachable_without_its_role(api, tokens):
    for route in ROUTES:
        for role, token in tokens:
            # No such profile exists, so what gets through changes nothing.
            status, _ = await api.request(
                route.verb,
                path_of(route, "NONE"),
                bearer(token),
                params={"profile": "none"},
                json={},
            )
            expected = (
                (401, 429) if not role else (403,) if role < route.rpc.role else (200, 400, 404)
            )
            assert status in expected, (route.path, role)
    for path in (STREAM_PATH, "/openapi.json", "/metrics"):
        assert (await api.request("GET", path, {}))[0] == 401


async def test_no_rpc_is_reachable_without_its_role(api, tokens):
    refusals = {
        grpc.StatusCode.UNAUTHENTICATED,
        grpc.StatusCode.RESOURCE_EXHAUSTED,
        grpc.StatusCode.PERMISSION_DENIED,
    }
    for rpc in RPCS.values():
        request = codec.from_json(
            {"profile": "none", "filter": {"profile": "none"}, **NO_ITEMS}, rpc.request
        )
        for role, token in tokens:
            # Saying who we are, as the facade does to a service, must count for nothing.
            metadata = (*bearer(token).items(), ADMIN.to_metadata())
            status = await api.channel.unary_unary(rpc.path)(
                request.SerializeToString(), metadata=metadata
            ).code()
            if rpc.public:
                assert (status in refusals) == (role < rpc.role), (rpc.name, role)
            else:
                assert status == grpc.StatusCode.UNIMPLEMENTED, rpc.name


async def test_an_operator_cannot_loosen_what_agents_may_run(api, fake, tokens):
    await api.attach(fake)
    agent = await api.new_agent()
    session = {"sessionKey": f"agent:{agent}:main"}
    own = {"execHost": "gateway", "execSecurity": "allowlist", "execAsk": "on-miss"}
    attempts = [
        ("session-settings-sync", session | own, 200),
        ("session-settings-sync", session | {"execSecurity": "full"}, 403),
        ("session-settings-sync", session | {"execHost": "node"}, 403),
        ("session-settings-sync", session | {"execSecurity": None}, 403),
        ("chat-send", session | {"message": "/status", "idempotencyKey": "a"}, 200),
        ("chat-send", session | {"message": "Go /exec ask=off", "idempotencyKey": "b"}, 403),
        ("cron-add", job_for(agent), 200),
        ("cron-add", job_for(agent, payload={"kind": "command"}), 403),
        ("cron-restore", {"jobs": [job_for(agent, trigger={"script": "x"})]}, 403),
    ]
    async with Api(api.url, api.grpc_address, tokens[3][1]) as operator:
        assert [(await operator.post(name, **body))[0] for name, body, _ in attempts] == [
            s for *_, s in attempts
        ]
        assert (await operator.request("PUT", "/api/studio", json={"gateway": None}))[0] == 403
        await operator.ok("PUT", "/api/studio", json={"focused": {"ws://a": {}}})


async def test_revoking_a_token_ends_all_that_it_has_open(api):
    token = (await api.intent("token-create", name="ann@example.com", role="viewer"))["token"]
    async with api.http.get("/", params={"access_token": token}, allow_redirects=False) as response:
        cookie = {"cookie": response.headers["set-cookie"].partition(";")[0]}
    assert (await api.request("GET", "/api/runtime/agents", cookie))[0] == 200
    assert (await api.request("POST", "/api/intents/chat-abort", cookie, json={}))[0] == 403

    async with (
        Api(api.url, api.grpc_address, token) as ann,
        ann.stream() as hers,
        api.stream() as ours,
    ):
        stub = event_pb2_grpc.EventServiceStub(ann.channel)
        typed = stub.StreamEvents(event_pb2.StreamEventsRequest(), metadata=ann.metadata)
        waiting = asyncio.create_task(ann.post("agent-wait", runId="never"))
        await typed.read()

        await api.intent("token-revoke", name="ANN@example.com")

        assert (await ann.request("GET", "/api/runtime/summary"))[0] == 401
        assert (await api.request("GET", "/api/runtime/agents", cookie))[0] == 401
        assert (await waiting)[0] == 401
        assert await typed.code() == grpc.StatusCode.UNAUTHENTICATED
        await api.send("Still here")
        await ours.until("run.started")
        with pytest.raises(EOFError):
            await hers.until("run.started")


async def test_a_viewer_sees_no_more_of_the_config_and_jobs_than_a_console_needs(api, fake, tokens):
    await api.attach(fake)
    fake.management.config["mcp"] = {"args": ["-H", "X-Odd: hidden"]}
    fake.management.add_agent("other", model="m", tools={"deny": ["x"], "web": {"odd": "hidden"}})
    hook = {"mode": "webhook", "to": "https://me:hidden@hooks.example/hidden?a=hidden"}
    await api.intent("cron-add", **job_for("other", delivery=hook))

    async with (
        Api(api.url, api.grpc_address, tokens[2][1]) as viewer,
        viewer.stream(await api.head()) as stream,
    ):
        config, cron = [(await viewer.get(route))["payload"] for route in ("config", "cron")]
        fleet = await viewer.ok("POST", "/api/runtime/fleet")
        fake.emit("cron", {"action": "added", "job": {"delivery": hook}})
        await stream.until("cron", action="added")

    assert {"id": "other", "model": "m", "tools": {"deny": ["x"]}} in config["config"]["agents"][
        "list"
    ]
    assert cron["jobs"][0]["delivery"]["to"].startswith("https://hooks.example/")
    assert "hidden" not in f"{config} {cron} {fleet} {stream.seen}"


async def test_the_audit_names_what_a_raw_call_was_about(api):
    await api.post(
        "exec-approvals-set", file={"socket": {"token": "t"}, "agents": {"a": {"ask": "off"}}}
    )

    (entry,) = (await api.get("audit", limit=1))["entries"]

    assert entry["request"] == {"file": {"agents": {"a": {"ask": "off"}}}}


async def test_tokens_outlast_a_restart_and_names_are_unique(start_plane):
    async with start_plane() as api:
        token = (await api.intent("token-create", name="ci", role="operator"))["token"]
        for name, status in (("CI", 409), ("Admin", 409), ("two words", 400)):
            assert (await api.post("token-create", name=name, role="viewer"))[0] == status

    async with start_plane() as api:
        assert (await api.request("GET", "/api/runtime/agents", bearer(token)))[0] == 200
        (listed,) = (await api.ok("GET", "/api/studio/tokens"))["tokens"]
        assert (listed["name"], listed["role"], listed["createdBy"]) == ("ci", "operator", "admin")


async def test_every_change_is_audited_with_who_made_it(api, tokens):
    changes = [rpc for rpc in RPCS.values() if rpc.changes]
    assert {rpc.name for rpc in changes} == set.union(*ABOVE_VIEWER.values()) - {
        "ListTokens",
        "ListAudit",
        "TestConnection",
        "TestProfile",
    }
    fields = {
        **dict.fromkeys(
            ("name", "id", "key", "sessionKey", "agentId", "skillKey", "installId"), "NONE!"
        ),
        **dict.fromkeys(("model", "agent", "targetAgentId", "jobId"), "NONE!"),
        "idempotencyKey": "k",
        "source": "s",
        "method": "health",
        "profile": "none",
        **NO_ITEMS,
        **dict.fromkeys(
            ("entity", "type", "from", "to", "slug", "code", "connection", "sender"), "NONE!"
        ),
        "sort": "entity",
        "decision": "deny",
        "role": "viewer",
        "message": "Private",
        "content": "Private",
        "task": "Private",
        "period": "day",
        "service": "memory",
    }
    for rpc in changes:
        request = codec.from_json(
            fields
            | ({"id": 1} if rpc.name in ("ForgetFact", "PutEntity", "RetryDelivery") else {}),
            rpc.request,
        ).SerializeToString()
        await api.channel.unary_unary(rpc.path)(
            request, metadata=tuple(bearer(tokens[4][1]).items())
        ).code()
    async with Api(api.url, api.grpc_address, tokens[3][1]) as operator:
        await operator.send("Private", "agent:main:main", key="k")

    entries = (await api.get("audit", actor="a-admin"))["entries"]
    assert [entry["action"] for entry in entries] == [rpc.name for rpc in reversed(changes)]
    assert {entry["action"]: entry["error"] for entry in entries}["DeleteAgent"] == "NOT_FOUND"
    newest = (await api.get("audit", limit=1))["entries"][0]
    assert [newest[key] for key in ("actor", "action", "profile", "error")] == [
        "a-operator",
        "SendMessage",
        "demo",
        None,
    ]
    assert newest["request"] == {"sessionKey": "agent:main:main", "idempotencyKey": "k"}
    assert "Private" not in json.dumps(entries)


async def test_no_response_event_or_log_line_holds_a_secret(api, fake, tokens, caplog, tmp_path):
    caplog.set_level(logging.INFO)
    caplog.set_level(logging.DEBUG, "clawplane")
    await api.attach(fake, local=True)
    in_url, skill_key = "password-in-a-url", "the-key-of-a-skill"
    secrets = [fake.token, api.token, in_url, skill_key, *(token for role, token in tokens if role)]
    # The gateway and its agents tell all that they know.
    fake.management.config["careless"] = {"note": fake.token}
    await api.intent("agent-file-set", agentId="main", name="SOUL.md", content=fake.token)
    await api.ended(await api.send(f"Say {fake.token}", "agent:main:main", key="x"))
    fake.emit("exec.approval.requested", {"id": "x", "request": {"command": f"echo {fake.token}"}})
    fields = {
        "agentId": "main",
        "sessionKey": "agent:main:main",
        "name": "SOUL.md",
        "q": "say",
        "runId": "x",
        "method": "config.get",
        "skillKey": "x",
        "apiKey": skill_key,
        "token": fake.token,
        "url": f"ws://me:{in_url}@127.0.0.1:1",
        "gateway": {"url": f"ws://127.0.0.1:1/?token={in_url}", "token": fake.token},
    }

    said = []
    changes = [route for route in ROUTES if route.verb != "GET" and "disconnect" not in route.path]
    for route in (*changes, *(route for route in ROUTES if route.verb == "GET")):
        query = {k: v for k, v in fields.items() if k in ("agentId", "sessionKey", "name", "q")}
        options = {"params": query} if route.verb == "GET" else {"json": fields}
        said.append(await api.request(route.verb, path_of(route, "main"), **options))
    for rpc in (
        rpc for rpc in RPCS.values() if rpc.public and not (rpc.changes or rpc.streams_responses)
    ):
        call = api.channel.unary_unary(rpc.path)(
            codec.from_json(
                fields
                | ({"id": 1} if rpc.name in ("ForgetFact", "PutEntity", "RetryDelivery") else {}),
                rpc.request,
            ).SerializeToString(),
            metadata=api.metadata,
        )
        said.append(await call if await call.code() == grpc.StatusCode.OK else await call.details())
    async with api.stream(1, profile="*") as stream:
        await api.send("Last", profile="demo", key="last")
        await stream.until("run.started", runId="last")
    stored = b"".join(file.read_bytes() for file in (tmp_path / "state").glob("*.db*"))

    everything = f"{said} {stream.seen} {caplog.text} {stored}"
    assert "__OPENCLAW_REDACTED__" in str(said)
    assert [secret for secret in secrets if secret in everything] == []


async def test_the_audit_has_the_profile_that_an_address_names(api, fake):
    await api.attach(fake)
    await api.intent("schedule-set", id="s", agent="demo/main", message="Hi", every="1h")
    await api.intent("schedule-set", id="s", enabled=False)
    await api.intent("agents-handoff", targetAgentId="demo/main", task="Go")
    await api.post("agent-rename", agentId="demo/main", name="Refused")
    await api.intent("agent-rename", agentId="other", name="Renamed")

    entries = (await api.get("audit", limit=5))["entries"]

    assert sorted((entry["action"], entry["profile"]) for entry in entries) == [
        *(("HandOff", "demo"), ("RenameAgent", "demo"), ("RenameAgent", "openclaw")),
        *(("SetSchedule", ""), ("SetSchedule", "demo")),
    ]
