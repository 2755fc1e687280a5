from tests.runtimes import HERMES, LOOKALIKES, MODELS, on
from tests.waiting import free_port


async def trial(api, **fields):
    return await api.ok("POST", "/api/studio/profiles/it/test", json=fields)


@on(*MODELS, HERMES[0], *LOOKALIKES, "openclaw-4", "demo")
async def test_every_kind_is_tried_and_nothing_is_saved(api, runtime):
    assert (await trial(api, **runtime.fields))["connected"]

    assert [p["name"] for p in (await api.ok("GET", "/api/studio/profiles"))["profiles"]] == [
        "demo"
    ]


@on("local", "openclaw-4")
async def test_a_failure_has_a_reason_and_a_remedy(api, runtime):
    for change, reason in (
        ({"token": "wrong"}, "auth_failed"),
        ({"url": f"127.0.0.1:{free_port()}"}, "connection_refused"),
    ):
        outcome = await trial(api, **runtime.fields | change)

        assert (outcome["connected"], outcome["reason"]) == (False, reason)
        assert outcome["remedy"]


@on("local")
async def test_a_saved_token_goes_only_to_its_own_url(api, runtime):
    await runtime.attach(api)

    assert (await trial(api))["connected"]
    assert (await trial(api, url=f"localhost:{runtime.server.port}"))["reason"] == "auth_required"
