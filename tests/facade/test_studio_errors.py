"""OpenClaw Studio's UI shows these strings, and scripts match them."""

import pytest

from tests.studio import job_for

NAMES = {"agentId": "main", "sessionKey": "agent:main:main"}
SKILL = dict.fromkeys(("skillKey", "source", "baseDir", "workspaceDir", "managedSkillsDir"), "x")
JOB = job_for("main")

REFUSALS = [
    ("chat-send", {}, "sessionKey, message, and idempotencyKey are required."),
    ("chat-abort", {"sessionKey": 7}, "sessionKey is required."),
    ("sessions-reset", {}, "key is required."),
    ("session-settings-sync", {}, "sessionKey is required."),
    ("session-settings-sync", NAMES, "At least one session setting field is required."),
    ("agent-create", {"name": " "}, "name is required."),
    ("agent-rename", {}, "agentId and name are required."),
    ("agent-delete", {}, "agentId is required."),
    ("agent-wait", {}, "runId is required."),
    ("agent-file-set", {"agentId": "a", "name": "b"}, "agentId, name, and content are required."),
    ("exec-approval-resolve", {"id": "x"}, "id and valid decision are required."),
    ("cron-add", {"name": "x"}, "name and agentId are required."),
    ("cron-run", {}, "id is required."),
    ("cron-remove", {}, "id is required."),
    ("cron-remove-agent", {}, "agentId is required."),
    ("cron-restore", {}, "jobs must be an array."),
    ("cron-restore", {"jobs": [JOB, 7]}, "jobs[1] must be an object."),
    ("cron-restore", {"jobs": [JOB | {"name": ""}]}, "jobs[0].name is required."),
    ("cron-restore", {"jobs": [JOB | {"enabled": "yes"}]}, "jobs[0].enabled must be boolean."),
    ("cron-restore", {"jobs": [JOB | {"wakeMode": "x"}]}, "jobs[0].wakeMode is invalid."),
    ("cron-restore", {"jobs": [JOB | {"payload": None}]}, "jobs[0].payload is required."),
    ("skills-install", {}, "name and installId are required."),
    ("skills-update", {}, "skillKey is required."),
    ("skills-update", {"skillKey": "x"}, "enabled or apiKey is required."),
    ("skills-remove", SKILL | {"baseDir": ""}, "baseDir is required."),
    ("skills-remove", SKILL, "Unsupported skill source for removal: x"),
    ("skills-remove", [], "Invalid request payload."),
    ("agent-skills-allowlist", NAMES | {"mode": "x"}, "mode must be one of: all, none, allowlist."),
    (
        "agent-skills-allowlist",
        NAMES | {"mode": "allowlist", "skillNames": [" "]},
        "skillNames must contain at least one value when mode is allowlist.",
    ),
    ("agent-permissions-update", {"commandMode": "x"}, "agentId and sessionKey are required."),
    ("agent-permissions-update", NAMES, "commandMode must be one of: off, ask, auto."),
    (
        "agent-permissions-update",
        NAMES | {"commandMode": "ask", "webAccess": True, "fileTools": "yes"},
        "webAccess and fileTools must be boolean values.",
    ),
    ("exec-approvals-set", NAMES | {"role": "x"}, "agentId and valid role are required."),
    ("GET /api/runtime/agent-file", None, "agentId and name are required."),
    ("GET /api/runtime/chat-history", None, "sessionKey is required."),
    ("GET /api/runtime/skills/status", None, "agentId is required."),
    ("GET /api/runtime/media", None, "path is required"),
    ("GET /api/runtime/media?path=/a", None, "Unsupported media extension: (none)"),
    ("GET /api/runtime/media?path=a.png", None, "path must be absolute or start with ~/"),
    ("GET /api/runtime/media?path=/a%0Ab.png", None, "path contains invalid characters"),
    ("POST /api/runtime/agent-state", {"agentId": "../x"}, "Invalid agentId: ../x"),
    ("PUT /api/runtime/agent-state", {"agentId": "x"}, "trashDir is required."),
    ("PUT /api/studio", [], "Invalid settings payload."),
    ("POST /api/studio/test-connection", {}, "Gateway URL is required."),
]


async def test_bad_input_is_refused_in_studios_words_before_the_gateway_is_touched(api, fake):
    await api.attach(fake)
    await fake.stop()
    await api.status("connection_refused")

    for route, body, message in REFUSALS:
        verb, path = route.split() if " " in route else ("POST", f"/api/intents/{route}")
        status, error = await api.request(verb, path, json=body)

        assert (status, error["error"]) == (400, message), route


@pytest.mark.parametrize(
    "name", ["agent-create", "agent-delete", "agent-rename", "cron-remove-agent"]
)
async def test_a_change_is_refused_at_once_while_the_gateway_is_down(api, fake, name):
    await api.attach(fake)
    await fake.stop()
    await api.status("connection_refused")

    status, error = await api.post(name, agentId="other", name="x")

    assert (status, error["error"]) == (503, "Gateway is unavailable.")
