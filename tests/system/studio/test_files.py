"""An agent's files, skills and images, by OpenClaw Studio's routes on both protocols."""

import asyncio
import base64
import json
from functools import partial
from pathlib import Path

import pytest

from tests.clients import new_session
from tests.studio import job_for, read_file
from tests.waiting import until

FILES = [
    f"{name}.md" for name in ("AGENTS", "SOUL", "IDENTITY", "USER", "TOOLS", "HEARTBEAT", "MEMORY")
]
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


async def test_all_seven_files_are_saved_at_once_and_read_back(api, agent):
    contents = {name: f"# {name}\n\n## Tools\n完成\n" for name in FILES}

    await asyncio.gather(
        *(
            api.intent("agent-file-set", agentId=agent, name=n, content=c)
            for n, c in contents.items()
        )
    )

    assert {name: await read_file(api, agent, name) for name in FILES} == contents
    await api.intent("agent-file-set", agentId=agent, name="TOOLS.md", content="")
    assert not await read_file(api, agent, "TOOLS.md")
    assert await read_file(api, agent, "AGENTS.md") == contents["AGENTS.md"]
    assert (await api.post("agent-file-set", agentId=agent, name="../x.md", content=""))[0] == 400


async def test_a_change_keeps_a_secret_that_is_masked_when_read(api, gateway, agent):
    save = partial(api.post, "agent-file-set", agentId=agent)
    await save(name="AGENTS.md", content=f"Use {gateway.token}")
    await api.intent("cron-add", **job_for(agent, description=gateway.token))
    shown = await read_file(api, agent, "AGENTS.md")

    assert (await save(name="TOOLS.md", content="Hammer"))[0] == 200
    assert (await save(name="AGENTS.md", content=shown))[0] == 200
    assert (await save(name="AGENTS.md", content=f"{shown}!"))[0] == 400

    workspace = (await api.get("agent-file", agentId=agent, name="SOUL.md"))["payload"]["workspace"]
    assert gateway.token not in shown
    assert gateway.token in (Path(workspace) / "AGENTS.md").read_text()
    assert gateway.token not in str(await api.intent("cron-remove-agent", agentId=agent))


@pytest.mark.one_process
async def test_skills(api, gateway, agent):
    async def status():
        return (await api.get("skills/status", agentId=agent))["payload"]

    async def skill(**expected):
        async def probe():
            return next(
                (
                    s
                    for s in (await status())["skills"]
                    if s["name"] == agent and expected.items() <= s.items()
                ),
                None,
            )

        return await until(probe)

    folder = Path((await status())["workspaceDir"]) / "skills" / agent
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text(f"---\nname: {agent}\ndescription: For a test\n---\nWave.\n")
    await api.call("agents.list")  # any call drops the shared answers
    listed = await skill(blockedByAgentFilter=False)

    for mode, names, blocked in (
        ("none", [], True),
        ("allowlist", [agent], False),
        ("all", [], False),
    ):
        assert await api.intent(
            "agent-skills-allowlist", agentId=agent, mode=mode, skillNames=names
        ) == {"updated": True}
        entries = (await api.get("config"))["payload"]["config"]["agents"]["list"]
        entry = next(entry for entry in entries if entry["id"] == agent)
        assert entry.get("skills") == (None if mode == "all" else names)
        if gateway.protocol == 4:  # only there does the status show it
            await skill(blockedByAgentFilter=blocked)
    assert "skill-api-key" not in json.dumps(
        await api.intent("skills-update", skillKey=agent, apiKey="skill-api-key")
    )
    await api.intent("skills-update", skillKey=agent, enabled=False)
    await skill(disabled=True)
    code, error = await api.post("skills-install", name="no-such-skill", installId="none")
    assert (code, error["code"]) == (400, "UNAVAILABLE")

    places = {key: value for key, value in (await status()).items() if key.endswith("Dir")}
    fields = {key: listed[key] for key in ("skillKey", "source", "baseDir")} | places
    result = (await api.post("skills-remove", **fields))[1]["result"]
    assert (result["removed"], folder.exists()) == (True, False)
    assert (Path(result["trashDir"]) / "SKILL.md").exists()
    assert (await api.post("skills-remove", **fields))[1]["result"]["removed"] is False


@pytest.mark.parametrize("local", [True, False], ids=["local", "remote"])
@pytest.mark.one_process
async def test_an_image_in_a_workspace(api, gateway, local):
    await api.attach(gateway, local=local)
    image = Path((await api.intent("agent-create", name=new_session()))["workspace"]) / "chart.PNG"
    image.write_bytes(PIXEL)

    for path in (str(image), f"~/{image.relative_to(gateway.home)}"):
        async with api.http.get(
            "/api/runtime/media", params={"path": path}, headers=dict(api.metadata)
        ) as response:
            if local or gateway.protocol == 4:
                assert (response.content_type, await response.read()) == ("image/png", PIXEL)
            else:
                assert "Set the profile's folder" in (await response.json())["remedy"]
