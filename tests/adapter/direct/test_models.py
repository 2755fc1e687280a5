"""The kinds whose model Clawplane calls itself."""

import json

import pytest

from clawplane.adapter.direct import kinds
from clawplane.adapter.direct.engine import Place
from clawplane.adapter.direct.engines import web
from clawplane.adapter.profile import Profile
from tests.fakes.model import REPLY, THOUGHT
from tests.runtimes import CLAUDE, KEY, MODELS, on
from tests.waiting import until

_STREAM = {"Content-Type": "text/event-stream"}


async def ask(api, message="Hi", session="agent:main:main"):
    return await api.ended(await api.send(message, session))


def stream(*chunks):
    return (
        200,
        "".join(f"data: {c if isinstance(c, str) else json.dumps(c)}\r\n\r\n" for c in chunks),
        _STREAM,
    )


def piece(text):
    return {"choices": [{"delta": {"content": text}}]}


@on(*MODELS)
async def test_thinking_streams_apart_and_cached_tokens_count_once(api):
    async with api.stream(await api.head()) as events:
        run = await ask(api, "@think")
        await events.until("run.ended")

    thoughts = [
        f.payload["data"] for f in events.seen if (f.payload or {}).get("stream") == "thinking"
    ]
    assert (thoughts[-1]["text"], run["text"]) == (THOUGHT, REPLY)
    assert {"input": 70, "cacheRead": 30, "output": 10}.items() <= run["usage"].items()


@on("anthropic")
@pytest.mark.parametrize(
    ("model", "level", "fields"),
    [
        (CLAUDE, None, {"max_tokens": 50_000}),
        (CLAUDE, "low", {"thinking": {"type": "enabled", "budget_tokens": 2048}}),
        ("adaptive", "xhigh", {"output_config": {"effort": "high"}, "max_tokens": 2000}),
        ("unlisted", "high", {"thinking": {"type": "enabled", "budget_tokens": 4096}}),
    ],
)
async def test_anthropic_is_asked_to_think_as_the_model_allows(api, runtime, model, level, fields):
    await api.intent("session-settings-sync", sessionKey="main", model=model, thinkingLevel=level)

    await ask(api)

    (request,) = runtime.server.requests
    assert fields.items() <= request.body.items()
    assert ("thinking" in request.body) == bool(level)
    assert request.headers["anthropic-version"]


@on("anthropic", "openrouter")
async def test_a_tool_call_is_answered_with_the_signed_thinking_that_led_to_it(api, runtime):
    async with api.stream(await api.head()) as events:
        run = await ask(api, '@think @tool launch {"a": 1}')
        call = (await events.until("agent", stream="tool")).payload["data"]

    assert (call["name"], call["args"]) == ("launch", {"a": 1})
    assert (run["text"], run["usage"]["output"]) == ("Tool said: There is no tool 'launch'.", 20)
    said = runtime.server.requests[-1].body["messages"][1]
    thought = said["content"][0] if runtime.name == "anthropic" else said["reasoning_details"][0]
    assert (thought.get("thinking") or thought["text"], thought["signature"]) == (THOUGHT, "signed")


@on("anthropic", "openrouter")
async def test_history_is_trimmed_to_the_context_and_the_rest_can_be_searched(api, runtime):
    if runtime.name == "anthropic":
        await api.intent("agent-model-set", agentId="main", model="adaptive")
    await api.intent("agent-file-set", agentId="main", name="SOUL.md", content="Be #kind_")
    for word in ("first", "second", "third"):
        await ask(api, f"#{word}_ " + "padding " * 900)

    assert (await ask(api, "@recall"))["text"] == "Heard: kind_ second_ third_"
    found = await ask(api, '@tool search_conversation {"query": "FIRST"}')
    assert found["text"].startswith("Tool said: user: #first_ padding")


@on(*MODELS)
async def test_a_model_that_refuses_the_history_gets_less_from_then_on(api, runtime):
    await api.intent("agent-model-set", agentId="main", model="unlisted")
    for word in ("first", "second", "third"):
        await ask(api, f"#{word}_ " + "padding " * 200)
    runtime.server.window = 2500

    assert (await ask(api, "@recall"))["text"] == "Heard: third_"
    runtime.server.requests.clear()
    assert (await ask(api, "@recall"))["text"] == "Heard: third_"
    assert len(runtime.server.requests) == 1

    too_long = await ask(api, "padding " * 400)
    assert (too_long["state"], "4096" in too_long["error"]) == ("failed", True)
    assert (await ask(api, "@recall"))["text"] == "Heard: third_"


@on("local")
async def test_messages_to_a_busy_session_wait_and_see_the_replies_before_them(api, runtime):
    runs = [await api.send(message, "main") for message in ("One", "@reject", "Three")]

    assert [(await api.ended(run))["state"] for run in runs] == ["done", "failed", "done"]
    sent = [message["content"] for message in runtime.server.requests[-1].body["messages"]]
    assert sent == ["One", REPLY, "Three"]


@on(*MODELS)
async def test_a_rate_limit_is_waited_out_unless_it_is_long(api, runtime):
    def limit(seconds):
        return 429, {"error": {"message": "Slow down"}}, {"Retry-After": seconds}

    runtime.server.canned += [limit("1.5")]
    async with api.stream(await api.head()) as events:
        run = await ask(api)
        assert (await events.until("agent", stream="retry")).payload["data"]["delayMs"] == 1500
    assert (run["text"], run["usage"]["output"]) == (REPLY, 10)

    runtime.server.canned += [limit("3600"), *[limit("0")] * 4]
    assert (await ask(api))["error"] == "HTTP 429: Slow down (It asks for 3,600 seconds' rest.)"
    assert ((await ask(api))["error"], runtime.server.canned) == ("HTTP 429: Slow down", [])


@on("custom", "openrouter")
async def test_only_a_model_is_asked_again_after_its_own_failure(api, runtime):
    runtime.server.canned += [(500, "Oops")]

    assert (await ask(api))["state"] == ("failed" if runtime.name == "custom" else "done")


@on(*MODELS)
@pytest.mark.parametrize(
    ("marker", "words"),
    [("@break", "Provider broke"), ("@length", "limit on output"), ("@cut", "ended before")],
)
async def test_a_reply_that_ends_badly_fails_and_keeps_its_start(api, runtime, marker, words):
    run = await ask(api, marker)

    assert (run["state"], run["text"], words in run["error"]) == ("failed", "Hello from", True)
    assert (run["usage"] is None) == (marker != "@length")
    assert len(runtime.server.requests) == 1


@on(*MODELS)
async def test_a_model_that_stays_silent_is_given_up_on(api, runtime, monkeypatch):
    monkeypatch.setattr(web, "SILENCE_SECONDS", 0.2)

    assert "sent nothing for 0.2 seconds" in (await ask(api, "@hang"))["error"]
    await until(lambda: not runtime.server.open_replies)


@on("custom")
@pytest.mark.parametrize(
    ("answer", "text", "error"),
    [
        ((200, {"choices": [{"message": {"content": "Whole"}}]}), "Whole", None),
        ((200, {"choices": [{"text": "Old"}], "usage": {"prompt_tokens": "?"}}), "Old", None),
        ((200, {"choices": [{"message": {"content": [{"text": "A"}, "B"]}}]}), "AB", None),
        (stream(piece("A"), {"choices": []}, piece("\ud83d"), "[DONE]"), "A\ufffd", None),
        ((200, {"choices": [{"message": {"content": " "}}]}), "", "with no text"),
        ((200, {"error": "Out of memory"}), "", "Out of memory"),
        ((200, "<html>"), "", "cannot be read"),
        ((400, {"detail": [{"message": f"Bad key {KEY}"}]}), "", "Bad key __OPENCLAW_REDACTED__"),
        ((302, "", {"Location": "/v1/messages"}), "", "HTTP 302"),
        (stream(piece("A"), "{broken"), "A", "cannot be read"),
        (stream(*[piece("x" * 10**6)] * 3), "x" * 2 * 10**6, "longer than 2,000,000"),
        (stream(piece("A"), {"error": {"code": 429, "message": "Later"}}), "A", "Later"),
        ((400, {"error": "There is no Kafka stream 'orders'"}), "", "Kafka"),
        (
            stream({"choices": [{"delta": {"tool_calls": [{}] * 26}}]}, "[DONE]"),
            "",
            "than 25 tools",
        ),
    ],
    ids=range(14),
)
async def test_answers_as_servers_really_give_them(api, runtime, answer, text, error):
    runtime.server.canned.append(answer)

    run = await ask(api)

    assert run["text"] == text
    assert run["usage"]["cost"] == 0 if answer[0] == 400 else run["usage"] is None
    assert run["state"] == "done" if error is None else error in run["error"]


@on("local")
async def test_a_server_that_cannot_stream_is_asked_in_one_piece_from_then_on(api, runtime):
    refusals = ("Unknown field stream_options", "Streaming is not supported")
    runtime.server.canned += [(400, {"error": words}) for words in refusals]

    assert [(await ask(api))["text"] for _ in range(2)] == [REPLY] * 2
    assert [request.body["stream"] for request in runtime.server.requests] == [
        True,
        True,
        False,
        False,
    ]
    assert set(runtime.server.requests[-1].body) == {"model", "messages", "stream", "tools"}


@on("local")
@pytest.mark.parametrize("ending", ["/", "/v1", "/v1/", "/v1/chat/completions", "/api/chat", "/#/"])
async def test_a_plain_server_works_with_its_url_as_pasted(api, runtime, ending):
    await runtime.attach(api, "pasted", url=runtime.server.url.removeprefix("http://") + ending)

    (agent,) = (await api.get("agents", profile="pasted"))["agents"]
    assert (agent["agentId"], agent["model"]) == ("main", "echo")
    assert (await api.ended(await api.send("Hi", profile="pasted")))["text"] == REPLY


@on(*MODELS)
@pytest.mark.parametrize(("token", "reason"), [("", "auth_required"), ("wrong", "auth_failed")])
async def test_a_missing_or_wrong_key_is_named(api, runtime, token, reason):
    profile = await api.put_profile("it", token=token)

    assert (profile["status"], profile["reason"]) == ("error", reason)
    assert "token" in profile["remedy"]


@on("anthropic", "openrouter")
async def test_no_paid_model_is_chosen_for_the_user(api, runtime):
    profile = await api.put_profile("it", model="")

    assert (profile["reason"], runtime.fields["model"] in profile["remedy"]) == (
        "model_required",
        True,
    )


@on("local")
async def test_a_server_of_another_sort_is_named(api, runtime):
    assert (await api.put_profile("lost", kind="custom", url=api.url + "/x"))[
        "reason"
    ] == "not_a_runtime"
    assert (await api.put_profile("lost", **runtime.fields | {"kind": "hermes"}))[
        "reason"
    ] == "not_a_runtime"
    assert (await api.put_profile("lost", url=api.url.replace("http", "https")))[
        "reason"
    ] == "tls_failed"


@on("openrouter")
async def test_a_reply_that_has_begun_is_never_asked_for_again(api, runtime):
    await ask(api)
    runtime.server.canned += [
        stream(piece("Half"), {"error": {"code": 400, "message": "context length"}})
    ]

    run = await ask(api)

    assert (run["state"], run["text"], len(runtime.server.requests)) == ("failed", "Half", 2)


@on("openrouter")
async def test_a_proxys_comments_do_not_keep_a_silent_model_alive(api, monkeypatch):
    monkeypatch.setattr(web, "SILENCE_SECONDS", 0.3)

    assert "sent nothing" in (await ask(api, "@idle"))["error"]


@on("local")
async def test_a_run_can_be_stopped_while_its_server_fails_its_checks(api, runtime):
    await api.streaming(run_id := await api.send("@slow", "main"))
    runtime.server.pages["/v1/models"] = 503
    await api.status("unreachable")

    assert (await api.intent("chat-abort", sessionKey="main"))["runIds"] == [run_id]


@on("custom")
@pytest.mark.parametrize(
    "pages",
    [
        {"/health": "ok", "/state": 500},
        {"/health": "ok", "/v1/models": 500},
        {"/v1/models": {"data": [{"id": "m"}]}, "/state": {"error": "Unexpected endpoint"}},
    ],
)
async def test_a_page_that_is_not_needed_may_fail(runtime, pages, tmp_path):
    runtime.server.pages = pages
    place = Place(Profile(**runtime.fields), tmp_path)

    async with kinds.engine_for(place) as engine:
        assert [(await engine.probe()).agents[0].id for _ in range(2)] == ["main"] * 2
