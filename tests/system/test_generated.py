"""Schemathesis, on the OpenAPI document. `make test-generated` runs it with no network."""

import asyncio
import os
import socket

import pytest

from tests.fakes.agents import Refusal
from tests.processes import COMMAND

pytestmark = [pytest.mark.generated, pytest.mark.timeout(3000)]

EXAMPLES, SEED = os.environ.get("GENERATED_EXAMPLES", "100"), os.environ.get("GENERATED_SEED", "1")

# Ids that exist, so that requests get past their first lookup. The stream never ends, and the waits
# end when they are asked to. 502 and 503 are the answers for a runtime that refuses or is away.
CONFIG = """
[checks]
enabled = false
not_a_server_error = { enabled = true, expected-statuses = ["2xx", "4xx", "501", "502", "503"] }
content_type_conformance.enabled = true
response_schema_conformance.enabled = true

[dictionaries]
profiles = { values = ["openclaw", "demo"] }
agents = { values = ["main", "demo/main"] }
sessions = { values = ["agent:main:main"] }
waits = { values = [0, 1, -1, 100000000000] }

[parameters]
profile = { dictionary = "profiles", probability = 0.9 }
"query.agentId" = { dictionary = "agents", probability = 0.8 }
"path.agentId" = { dictionary = "agents", probability = 0.8 }
"query.sessionKey" = { dictionary = "sessions", probability = 0.8 }
"body.agentId" = { dictionary = "agents", probability = 0.8 }
"body.agent" = { dictionary = "agents", probability = 0.8 }
"body.targetAgentId" = { dictionary = "agents", probability = 0.8 }
"body.sessionKey" = { dictionary = "sessions", probability = 0.8 }

[[operations]]
include-path = ["/api/runtime/stream", "/api/intents/agent-wait"]
enabled = false
"""
# They take away what the others need, so they come last.
LAST = "disconnect|profiles/|agent-delete|fleet-pause|^/api/studio$"


async def test_no_request_gives_a_500_or_an_answer_outside_its_schema(machine, fake, monkeypatch):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Use `make test-generated`."
    answer = fake.agents.call

    def answer_or_refuse(method, params):
        """As a real gateway checks what it is sent."""
        try:
            return answer(method, params)
        except (TypeError, LookupError, AttributeError, ValueError):
            raise Refusal(f"invalid {method} params") from None

    monkeypatch.setattr(fake.agents, "call", answer_or_refuse)
    (machine.home / "schemathesis.toml").write_text(CONFIG)
    with (log := machine.home / "log").open("w") as file:
        server = await machine.start("up", stderr=file)
    async with machine.api() as api:
        await api.attach(fake)
        await api.job_ended(await api.submit("Hi"))
        await api.remember("The depot opens at six.")
        statuses = []
        for choice in ("--exclude-path-regex", "--include-path-regex"):
            process = await asyncio.create_subprocess_exec(
                *(COMMAND.with_name("schemathesis"), "run", f"{api.url}/openapi.json"),
                *("--header", f"Authorization: Bearer {api.token}", choice, LAST),
                *("--max-examples", EXAMPLES, "--seed", SEED, "--phases", "coverage,fuzzing"),
                *("--request-timeout", "25", "--warnings", "off", "--suppress-health-check", "all"),
                cwd=machine.home,
                env=machine.env,
            )
            statuses.append(await process.wait())
        await api.ready()

    assert "Traceback" not in log.read_text(), log.read_text()
    assert (statuses, server.returncode) == ([0, 0], None)
