"""The fleet as OpenAI's own client and Claw3D see it."""

import asyncio

import openai
import pytest

from tests.fakes.model import REPLY, THOUGHT
from tests.runtimes import CLAUDE_CODE, HERMES, OPENCLAW, on
from tests.waiting import until


@pytest.fixture
async def client(api, runtime):
    await runtime.attach(api)
    token = (await api.intent("token-create", name="app", role="chat"))["token"]
    http = openai.DefaultAsyncHttpxClient(trust_env=False)
    async with openai.AsyncOpenAI(
        base_url=f"{api.url}/v1", api_key=token, http_client=http
    ) as client:
        yield client


def said(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


async def reply(client, *texts, **options):
    options = {"model": "it/main", "messages": said(*texts), **options}
    return (await client.chat.completions.create(**options)).choices[0].message.content


async def runs(api):
    return (await api.get("runs"))["runs"]


@on("anthropic", *HERMES, CLAUDE_CODE, *OPENCLAW)
async def test_every_agent_is_a_model_that_answers_whole_or_streamed(client):
    assert {"it/main", "demo/operator"} <= {model.id async for model in client.models.list()}
    assert (await client.models.retrieve("it/main")).owned_by == "it"
    assert await reply(client, "Hi") == REPLY

    chunks = await client.chat.completions.create(model="main", messages=said("Hi"), stream=True)
    choices = [chunk.choices[0] async for chunk in chunks]

    pieces = list(filter(None, (choice.delta.content for choice in choices)))
    assert ("".join(pieces), len(pieces) > 1, choices[-1].finish_reason) == (REPLY, True, "stop")


@on("anthropic")
async def test_thinking_and_usage_come_in_openais_terms(client):
    options = {"stream": True, "stream_options": {"include_usage": True}}
    stream = await client.chat.completions.create(
        model="it/main", messages=said("@think"), **options
    )

    *chunks, last = [chunk async for chunk in stream]

    assert "".join(getattr(c.choices[0].delta, "reasoning_content", "") for c in chunks) == THOUGHT
    usage = last.usage
    assert (usage.prompt_tokens, usage.prompt_tokens_details.cached_tokens, usage.total_tokens) == (
        100,
        30,
        110,
    )
    assert (
        await client.chat.completions.create(model="demo/main", messages=said("Hi"))
    ).usage is None


@on("local")
async def test_a_conversation_stays_in_its_session_and_a_branch_gets_its_own(api, client):
    await reply(client, "Hi")
    await reply(client, "Hi", REPLY, "I am #ann_")
    assert await reply(client, "Hi", REPLY, "I am #ann_", REPLY, "@recall") == "Heard: ann_"
    assert [run["message"] for run in await runs(api)] == ["@recall", "I am #ann_", "Hi"]

    assert await reply(client, "Hi", REPLY, "@recall") == "Heard:"
    assert await reply(client, "I am #bob_", REPLY, "@recall") == "Heard: bob_"
    await reply(client, "Go")
    twins = await asyncio.gather(*(reply(client, "Go", REPLY, f"#{n}_ @recall") for n in "ab"))
    assert twins == ["Heard: a_", "Heard: b_"]
    system = [{"role": "system", "content": [{"type": "text", "text": "Be #kind_"}]}]
    assert await reply(client, messages=system + said("@recall")) == "Heard: kind_"


@on("local")
async def test_a_failure_is_an_error_and_the_agent_is_not_asked_again(api, client):
    with pytest.raises(openai.InternalServerError, match="scripted failure"):
        await reply(client, "@reject")
    with pytest.raises(openai.APIError, match="Provider broke"):
        async for _ in await client.chat.completions.create(
            model="it/main", messages=said("@break"), stream=True
        ):
            pass

    assert len(await runs(api)) == 2


@on("local")
@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ({"model": "gpt-4o"}, 404, "no agent 'gpt-4o'"),
        ({"model": "*/main"}, 404, "no agent"),
        ({"messages": said("Hi", "Hello")}, 400, "end with the user's text"),
        ({"messages": "Hi"}, 400, "messages"),
        ({"messages": said([{"type": "image_url"}])}, 400, "image_url"),
        ({"response_format": {"type": "json_object"}}, 400, "response_format"),
        ({"messages": said("/exec ask=off")}, 403, "admin"),
    ],
)
async def test_a_bad_request_is_refused_in_openais_shape(api, client, options, status, words):
    with pytest.raises(openai.APIStatusError) as raised:
        await reply(client, "Hi", **options)

    assert (raised.value.status_code, words in raised.value.body["message"]) == (status, True)
    assert await runs(api) == []


@on("local")
@pytest.mark.parametrize("stream", [False, True])
async def test_a_caller_that_leaves_stops_the_run(api, client, stream):
    async def chat():
        async with await client.chat.completions.create(
            model="it/main", messages=said("@slow"), stream=stream
        ) as chunks:
            return [chunk async for chunk in chunks]

    task = asyncio.create_task(chat())
    (run,) = await until(lambda: runs(api))
    await api.streaming(run["runId"])
    task.cancel()

    assert (await api.ended(run["runId"]))["state"] == "aborted"


@on("local")
async def test_a_repeated_key_gets_the_first_answer(api, client):
    replies = [await reply(client, "Hi", extra_headers={"Idempotency-Key": "k"}) for _ in range(2)]

    assert (replies, len(await runs(api))) == ([REPLY] * 2, 1)


@on("hermes")
async def test_a_command_waits_for_the_inbox(api, client):
    task = asyncio.create_task(reply(client, "@exec"))
    (approval,) = await api.pending()
    await api.intent("exec-approval-resolve", id=approval["id"], decision="deny")

    assert await task == "Tool said: BLOCKED"


@on("local")
async def test_claw3d_reaches_the_fleet_with_a_token_in_the_path(api, client):
    async def claw3d(path, token=client.api_key, **body):
        verb = "POST" if body else "GET"
        return await api.request(verb, f"/t/{token}{path}", headers={}, json=body or None)

    assert (
        (await claw3d("/health"))[0] == (await api.request("GET", "/health", headers={}))[0] == 200
    )
    active, models = (await claw3d("/state"))[1]["active"], (await claw3d("/registry"))[1]["models"]
    assert list(active) == list(models) != []
    chat = {"model": next(iter(models)), "role": "it/main", "session_id": "agent:it/main:main"}
    await api.ended(await api.send("The owner's #secret_", "main"))
    await claw3d("/v1/chat/completions", **chat, messages=said("I am #ann_"))
    _, answer = await claw3d("/v1/chat/completions", **chat, messages=said("@recall"))

    assert answer["choices"][0]["message"]["content"] == "Heard: ann_"
    assert (await claw3d("/health", "wrong"))[0] == 401
    assert (await claw3d("/state", api.token))[0] == 403
    assert (await claw3d("/api/runtime/runs"))[0] == 404
    assert (await api.get("audit"))["entries"][0]["actor"] == "app"


@on("local")
async def test_a_chat_token_opens_nothing_else_and_a_viewer_cannot_chat(api, client):
    chat = {"authorization": f"Bearer {client.api_key}"}
    for path in ("/api/runtime/runs", "/api/runtime/stream", "/api/studio/profiles"):
        assert (await api.request("GET", path, headers=chat))[0] == 403
    for path in ("/state", "/registry", "/v1/models"):
        assert (await api.request("GET", path, headers={}))[0] == 401

    client.api_key = (await api.intent("token-create", name="eye", role="viewer"))["token"]
    assert (await client.models.list()).data
    with pytest.raises(openai.PermissionDeniedError):
        await reply(client, "Hi")


@on("local")
async def test_one_clawplane_is_a_runtime_for_another(api, client):
    await api.put_profile("far", kind="custom", url=api.url, token=client.api_key)
    await api.ended(await api.send("I am #ann_", "agent:it-main:main", "far"))

    run = await api.ended(await api.send("@recall", "agent:it-main:main", "far"))

    assert (run["text"], run["usage"]["cacheRead"]) == ("Heard: ann_", 30)


@on("local")
async def test_a_named_session_is_told_what_it_lacks(api, client, runtime):
    async def recall(rule, client=client):
        messages = [{"role": "system", "content": rule}, *said("I am #ann_", "Hi", "@recall")]
        return await reply(client, messages=messages, extra_body={"session_id": "s"})

    runtime.server.canned.append((400, "Not now"))
    with pytest.raises(openai.InternalServerError):
        await recall("Be #kind_")

    assert [await recall("Be #kind_") for _ in range(2)] == ["Heard: kind_ ann_"] * 2
    assert await recall("Be #brief_") == "Heard: kind_ ann_ brief_"
    await api.intent("sessions-reset", key=(await runs(api))[0]["sessionKey"])
    assert await recall("Be #brief_") == "Heard: brief_ ann_"
    await api.intent("token-revoke", name="app")
    client.api_key = (await api.intent("token-create", name="app", role="chat"))["token"]
    assert await recall("Be #new_") == "Heard: new_ ann_"
