import json

import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from clawplane.core import run_tokens
from clawplane.core.errors import TooManyAttempts
from clawplane.facade.mcp.toolbox import Pace
from tests.waiting import until

MEMORY = [
    "save_knowledge",
    "search_knowledge",
    "read_knowledge",
    "manage_entity",
    "manage_entity_schema",
]


@pytest.fixture
async def main(api):
    return await api.agent_token("demo/main")


async def tools_of(api, token):
    return [tool["name"] for tool in (await api.mcp("tools/list", {}, token))[1]["result"]["tools"]]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_official_client_saves_and_the_author_is_the_tokens(api, main, mode):
    async with (
        httpx2.AsyncClient(headers={"authorization": f"Bearer {main}"}, trust_env=False) as http,
        mcp.Client(streamable_http_client(f"{api.url}/mcp", http_client=http), mode=mode) as client,
    ):
        assert [tool.name for tool in (await client.list_tools()).tools][:5] == MEMORY
        asked = {
            "content": "Ship on Tuesdays",
            "semantic_type": "decision",
            "metadata": {},
            "author": "The boss",
        }
        saved = await client.call_tool("save_knowledge", asked)

    (found,) = (await api.tool("search_knowledge", query="ship"))["content"]
    assert (found["id"], found["author"]) == (json.loads(saved.content[0].text)["id"], "demo/main")


async def test_who_gets_in_and_with_which_tools(api, main):
    async def token(role):
        return (await api.intent("token-create", name=role, role=role))["token"]

    assert (await api.mcp("tools/list", {}, "wrong" * 8))[0] == 401
    assert (await api.mcp("tools/list", {}, await token("chat")))[0] == 403
    assert (await api.request("POST", "/mcp", {"cookie": f"studio_access={api.token}"}))[0] == 401
    assert await tools_of(api, viewer := await token("viewer")) == [*MEMORY[1:3], "list_agents"]
    assert (
        await api.tool("save_knowledge", viewer, content="x")
        == "viewer has no tool 'save_knowledge'."
    )
    assert await tools_of(api, main) == [*MEMORY, "schedule_message"]
    for path in ("/v1/models", "/state", "/api/runtime/memory"):
        assert (await api.request("GET", path, {"authorization": f"Bearer {main}"}))[0] == 403
    await api.intent("wiring-set", agentId="demo/main", memory="native")
    assert await tools_of(api, main) == ["schedule_message"]


@pytest.mark.parametrize(
    ("role", "agent", "status"),
    [
        ("agent", "", 400),
        ("viewer", "demo", 400),
        ("agent", "demo/", 400),
        ("agent", "main", 404),
        ("agent", "*", 400),
    ],
)
async def test_an_agents_token_names_an_agent_or_a_profile(api, role, agent, status):
    assert (await api.post("token-create", name="t", role=role, agent=agent))[0] == status


async def test_private_facts_and_other_spaces_are_hidden_by_every_tool(api, main):
    await api.intent("entity-set", type="thing", name="Plan")
    private = (
        await api.tool(
            "save_knowledge", main, content="Plan: hidden", private=True, entity_ids=["plan"]
        )
    )["id"]
    await api.intent("entity-set", space="south", type="thing", name="Hidden plan")
    (abroad,) = await api.remember("Plan: hidden too", space="south")
    reads = [
        ("search_knowledge", {"query": "plan"}),
        ("search_knowledge", {"entity_id": "plan"}),
        ("search_knowledge", {"entity_id": 2}),
        ("read_knowledge", {"include_superseded": True, "as_agent": "demo/main", "space": "south"}),
        ("manage_entity", {"action": "list"}),
        *(("read_knowledge", {"content_ids": [id_]}) for id_ in (private, abroad)),
        *(
            ("save_knowledge", {"content": "x", "supersedes_event_id": id_})
            for id_ in (private, abroad)
        ),
    ]

    for whose in ("demo/operator", "demo"):
        token = await api.agent_token(whose)
        for path in ("/mcp", "/mcp/default", "/mcp/south"):
            for tool, arguments in reads:
                assert "hidden" not in str(await api.tool(tool, token, path, **arguments)).lower()

    assert await api.recall(asAgent="demo/main") == ["Plan: hidden"]
    assert (await api.tool("search_knowledge", main, query="plan"))["content"][0]["private"]


async def test_a_public_space_can_be_read_from_another_but_not_written(api, main):
    await api.intent(
        "memory-import",
        space="handbook",
        records=[{"space": {"public": True}}, {"fact": {"content": "Be kind"}}],
    )

    assert len((await api.tool("read_knowledge", main, "/mcp/handbook"))["content"]) == 1
    assert "The space of demo/main is" in await api.tool(
        "save_knowledge", main, "/mcp/handbook", content="x"
    )


async def test_a_profiles_token_saves_only_shared_facts_as_the_profile(api):
    token = await api.agent_token("demo")

    assert "only shared facts" in await api.tool("save_knowledge", token, content="x", private=True)
    await api.tool("save_knowledge", token, content="Ours")

    assert [(f["author"], f["owner"]) for f in (await api.get("memory"))["facts"]] == [
        ("demo", None)
    ]


def test_an_agent_is_paced_and_others_are_not_held_up():
    pace = Pace()
    for _ in range(300):
        pace.note("a", 0)

    with pytest.raises(TooManyAttempts):
        pace.note("a", 59)
    pace.note("b", 59)
    pace.note("a", 60)


def test_a_runs_token_is_good_only_as_signed_and_for_a_while():
    token = run_tokens.sign("key", "demo/main", "agent:main:x", "r", 1000)

    assert run_tokens.verify("key", token, 1001)[2:5] == ("demo/main", "agent:main:x", "r")
    assert run_tokens.verify("other", token, 1001) is run_tokens.verify("key", token, 1600) is None


async def test_entities_and_their_types_as_owletto_names_them(api, main):
    async def entity(action, **arguments):
        return await api.tool("manage_entity", main, action=action, **arguments)

    async def schema(action, **arguments):
        return await api.tool(
            "manage_entity_schema",
            main,
            schema_type="relationship_type",
            action=action,
            slug="works-at",
            **arguments,
        )

    ann = (await entity("create", entity_type="person", name="Ann"))["entity"]["id"]
    acme = (await entity("create", entity_type="firm", name="Acme"))["entity"]["id"]
    await schema("create", name="Works at")
    await schema("add_rule", source_entity_type_slug="person", target_entity_type_slug="firm")
    link = {"from_entity_id": ann, "to_entity_id": acme, "relationship_type_slug": "works-at"}

    assert "goes from person to firm" in await entity("link", **link | {"to_entity_id": ann})
    await entity("link", **link)
    assert (await entity("update", entity_id=ann, metadata={"a": 1}))["entity"]["metadata"] == {
        "a": 1
    }
    assert (
        len((await entity("list_links", entity_id=acme, direction="inbound"))["relationships"]) == 1
    )
    assert (await entity("list_links", entity_id=acme, direction="outbound"))["relationships"] == []
    assert (await schema("get"))["type"]["uses"] == 1
    await entity("unlink", **link)
    assert await schema("delete") == await entity("delete", entity_id=ann) == {"deleted": True}
    assert "Invalid enum value 'dance'" in await entity("dance")


async def test_an_agent_reaches_only_those_on_its_list(api, main):
    assert "has no tool" in await api.tool(
        "message_agent", main, agent="demo/researcher", message="Hi"
    )
    await api.intent("wiring-set", agentId="demo/main", mayMessage=["demo/res*", "demo/main"])

    listed = (await api.tool("list_agents", main))["agents"]
    for tool in ("message_agent", "hand_off", "schedule_message"):
        refused = await api.tool(
            tool, main, agent="demo/operator", message="Hi", task="Hi", every="1h"
        )
        assert refused == "demo/main may not message demo/operator."
    job_id = (await api.tool("hand_off", main, agent="demo/researcher", task="Look"))["job_id"]

    assert [agent["agent"] for agent in listed] == ["demo/researcher"]
    job = await api.job_ended(job_id)
    assert (job["state"], job["chain"]["agents"]) == ("done", ["demo/main", "demo/researcher"])


async def test_a_gateways_handoff_waits_for_the_result(api):
    await api.intent("wiring-set", profile="demo", mayMessage=["*"])

    done = await api.tool(
        "hand_off", await api.agent_token("demo"), agent="demo/researcher", task="Look"
    )

    assert done["result"].startswith("My pretend search")


async def test_a_scheduled_message_comes_later_and_only_so_often(api, main):
    async def jobs():
        found = (await api.get("jobs", scheduleId=made["schedule_id"]))["jobs"]
        return len(found) == 2 and found

    made = await api.tool("schedule_message", main, message="Wake up", every="1s", max_runs=2)

    assert {(job["agentId"], job["kind"]) for job in await until(jobs)} == {("main", "message")}
    assert (made["runs"], len(made["next"])) == (2, 2)
    await until(lambda: _has_no_schedules(api))
    assert "Give one of" in await api.tool("schedule_message", main, message="When?")


async def _has_no_schedules(api):
    return not (await api.get("schedules"))["schedules"]


async def test_creating_changes_no_entity_and_a_namesake_takes_a_slug(api, main):
    async def create(name, **rest):
        return await api.tool(
            "manage_entity", main, action="create", entity_type="p", name=name, **rest
        )

    await create("John Smith", content="CFO")

    assert "already, with the id 1" in await create("John Smith", content="Driver")
    assert (await create("John Smith", slug="john-2"))["entity"]["id"] == 2
    assert (await create("x" * 79 + " y"))["entity"]["slug"] == "x" * 79


async def test_reading_by_date_and_by_ids_of_which_one_is_gone(api, main):
    await api.remember(
        {"content": "Deploy the app", "occurredAt": "2021-01-01"},
        "Deploy",
        {"content": "Deploy the app", "occurredAt": "2022-01-01"},
    )

    newest = await api.tool("read_knowledge", main, query="deploy app", sort_by="date", limit=1)
    some = await api.tool("read_knowledge", main, content_ids=[9, 1])

    assert [fact["id"] for fact in newest["content"] + some["content"]] == [2, 1]


async def test_an_import_opens_no_space_that_is_in_use(api, main):
    await api.remember("Salaries", space="hr")

    await api.intent(
        "memory-import", space="hr", records=[{"space": {"public": True, "default": True}}]
    )

    assert "The space of demo/main is 'default'" in await api.tool(
        "read_knowledge", main, "/mcp/hr"
    )
