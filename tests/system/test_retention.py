import contextlib
import json
import sqlite3
import time

import pytest

from clawplane.client import Clawplane
from clawplane.core import openclaw
from clawplane.core.clock import to_timestamp
from clawplane.v1.event_pb2 import ImportEventsRequest
from tests.fakes.model import REPLY
from tests.waiting import until

pytestmark = pytest.mark.one_process

DAY_NS = 86_400 * 10**9


@pytest.fixture
def days_ago(monkeypatch):
    @contextlib.contextmanager
    def then(days):
        true_time = time.time_ns
        with monkeypatch.context() as patch:
            patch.setattr(time, "time_ns", lambda: true_time() - days * DAY_NS)
            yield patch

    return then


async def texts(api):
    found = (await api.get("search", q="Hi", profile="*"))["results"]
    return sorted({word for hit in found for word in ("old", "new") if word in hit["snippet"]})


async def test_what_is_old_goes_and_the_rest_stays_whole(
    on_each_store, start_plane, days_ago, fake
):
    with days_ago(10):
        async with start_plane() as api:
            await api.attach(fake)
            old = await api.job_ended(await api.submit("Hi old", "demo/main"))
            await api.intent("schedule-set", id="s", agent="main", message="Report", every="1s")
            await until(lambda: api.pages("schedules/s/slots", "slots"))
            await api.intent("schedule-set", id="s", enabled=False)
            await api.remember("A fact is for ever.")
            await api.ok("POST", "/api/runtime/disconnect")
            waiting = await api.submit("Still waiting", thread="w")
            cursor = await api.head()
    async with start_plane() as api:
        await api.status("connected", "demo")
        new = await api.job_ended(await api.submit("Hi new", "demo/main"))
        usage = await api.get("usage", profile="*")
        assert await texts(api) == ["new", "old"]

    for rebuild in (False, True):
        async with start_plane(retention_days=5, rebuild=rebuild) as api:

            async def swept():
                gone = (await api.request("GET", f"/api/runtime/jobs/{old['jobId']}"))[0] == 404
                audit = (await api.get("audit", action="PutProfile"))["entries"]
                slots = await api.pages("schedules/s/slots", "slots")
                return gone and not audit and not slots and await texts(api) == ["new"]

            await until(swept)
            runs = await api.pages("runs", "runs", profile="demo")
            assert [run["runId"] for run in runs] == [new["runId"]]
            assert await api.job(new["jobId"]) == new
            assert (await api.job(waiting))["message"] == "Still waiting"
            assert (await api.get("schedules/s"))["schedule"]["message"] == "Report"
            assert await api.recall() == ["A fact is for ever."]
            assert (await api.get("usage", profile="*"))["totals"] == usage["totals"]
            assert len(await api.pages("agents", "agents", profile="demo")) == 4
            async with api.stream(2, profile="*") as stream:
                await stream.until("run.ended", runId=new["runId"])
            assert (stream.seen[0].type, stream.seen[0].id >= cursor) == ("runtime.reset", True)
            async with api.stream(profile="*") as stream:
                assert (await stream.next()).type != "runtime.reset"


async def test_a_run_that_is_open_goes_only_once_its_end_is_old(
    start_plane, days_ago, fake, tmp_path
):
    def stored():
        with contextlib.closing(sqlite3.connect(tmp_path / "state/runtime.db")) as db:
            sql = "SELECT type FROM events WHERE run_id = 'long'"
            return {kind for (kind,) in db.execute(sql)}

    with days_ago(10):
        async with start_plane() as api:
            await api.attach(fake)
            await api.send("@hang", "agent:main:main", key="long")
    with days_ago(3):
        async with start_plane(retention_days=5) as api:
            await api.status("connected")
            await api.intent("chat-abort", sessionKey="agent:main:main")
            await api.ended("long")

            async def swept():
                return not (await api.get("audit", action="PutProfile"))["entries"]

            await until(swept)
            assert stored() >= {"run.started", "run.ended"}

    async with start_plane(retention_days=1):
        await until(lambda: not stored())


async def test_deliveries_go(start_chat, start_plane, platform, days_ago, fake):
    with days_ago(10):
        async with start_chat(gateway=fake) as api:
            await platform.say("Hi")
            await platform.shows(REPLY)
            await api.deliveries(1, state="sent")

    async with start_plane(retention_days=5) as api:

        async def swept():
            return not await api.pages("deliveries", "deliveries")

        await until(swept)


async def test_a_time_when_the_clock_was_ahead_holds_nothing_up(start_plane, days_ago):
    for days in (-400, 30, 30, 30):
        with days_ago(days):
            async with start_plane() as api:
                old = await api.job_ended(await api.submit("Hi old", "demo/main"))

    async with start_plane(retention_days=5) as api:

        async def swept():
            gone = (await api.request("GET", f"/api/runtime/jobs/{old['jobId']}"))[0] == 404
            return gone and not await api.pages("runs", "runs")

        await until(swept)


async def test_imported_history_counts_from_its_import(start_plane, days_ago):
    final = openclaw.ending("r", "agent:main:main", "final", "Hi old")
    event = {
        "id": 1,
        "time": to_timestamp(1),
        "name": "chat",
        "payload": json.dumps(final).encode(),
    }
    with days_ago(10) as patch:
        async with start_plane() as api, Clawplane(api.grpc_address, api.token) as plane:
            await api.job_ended(await api.submit("Before", "demo/main"))
            patch.undo()
            await plane.call(
                ImportEventsRequest(profile="demo", source="s", last=True, events=[event])
            )

    async with start_plane(retention_days=5) as api:

        async def swept():
            return not (await api.get("search", q="Before"))["results"]

        await until(swept)
        assert await texts(api) == ["old"]
