import asyncio

import pytest

from clawplane.facade.sse import read_cursor
from tests.waiting import until


async def marks(stream, last):
    await stream.until("mark", n=last)
    return [frame.payload["n"] for frame in stream.seen if frame.data.get("event") == "mark"]


async def emit(fake, numbers, padding=0):
    for number in numbers:
        fake.emit("mark", {"n": number, "padding": "x" * padding})
        await asyncio.sleep(0)


@pytest.mark.parametrize(
    ("header", "query", "cursor"),
    [
        ("7", "", 7),
        ("7", "3", 7),
        ("3", " 7", 7),
        ("junk", "", 0),
        ("-1", "²", 0),
        ("9" * 5000, "", 10**18 - 1),
    ],
    ids=lambda value: str(value)[:8],
)
def test_the_larger_cursor_wins_and_junk_is_none(header, query, cursor):
    assert read_cursor({"last-event-id": header}, {"lastEventId": query}) == cursor


async def test_a_frame_has_studios_shape(api, fake):
    await api.attach(fake)
    head = await api.head()
    async with api.stream(head) as stream:
        fake.emit("future.event", {"unknown": ["完成"]})
        frame = await stream.next()

    assert stream.response.headers["content-type"] == "text/event-stream; charset=utf-8"
    assert (frame.id, frame.type) == (head + 1, "gateway.event")
    assert frame.data.keys() == {
        "type",
        "event",
        "seq",
        "connectionEpoch",
        "profile",
        "payload",
        "asOf",
    }
    assert (frame.data["seq"], frame.payload) == (1, {"unknown": ["完成"]})


async def test_replay_meets_live_events_with_no_hole_or_repeat(api, fake):
    """Far more than the rings hold, with one client that sleeps through it and one that is late."""
    await api.attach(fake)
    head, count = await api.head(), 1500
    async with api.stream(head) as sleeper, api.stream(head) as live:
        sleeper.response.connection.transport.pause_reading()
        reading = asyncio.create_task(marks(live, count - 1))
        await emit(fake, range(1000), 20_000)
        async with api.stream(head) as late:
            await emit(fake, range(1000, count), 20_000)

            assert await reading == list(range(count))
            assert await marks(late, count - 1) == list(range(count))
        sleeper.response.connection.transport.resume_reading()
        assert await marks(sleeper, count - 1) == list(range(count))


async def test_with_no_cursor_the_stream_starts_2000_ids_back(api, fake):
    await api.attach(fake)
    head = await api.head()
    await emit(fake, range(2100))

    async def stored():
        return await api.head() == head + 2100

    await until(stored)
    async with api.stream() as stream:
        assert await marks(stream, 2099) == list(range(100, 2100))


async def test_a_cursor_from_another_log_gets_a_reset(api):
    head = await api.head()
    async with api.stream(head + 1000) as stream:
        reset = await stream.next()
        await api.send("Hi")

        assert (reset.id, reset.type, reset.data["cursor"]) == (head, "runtime.reset", head + 1000)
        assert (await stream.next()).id == head + 1


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, ["openclaw main:a", "openclaw main:b", "openclaw other:a"]),
        ({"profile": "demo"}, ["demo main:a"]),
        ({"agent": "demo/main"}, ["demo main:a"]),
        (
            {"profile": "*", "agentId": "Main"},
            ["demo main:a", "openclaw main:a", "openclaw main:b"],
        ),
        ({"sessionKey": "agent:main:B"}, ["openclaw main:b"]),
        ({"agent": "main", "session": "b"}, ["openclaw main:b"]),
    ],
)
@pytest.mark.parametrize("source", ["live", "disk"])
async def test_filters(start_plane, fake, query, expected, source):
    async def send_all(api):
        await api.send("Hi", "agent:main:a", "demo")
        for session in ("main:a", "main:b", "other:a"):
            await api.ended(await api.send("Hi", f"agent:{session}"))

    async def starts(stream):
        while (frame := await stream.next()).data.get("reason") != "adapter_stopped":
            if frame.type == "run.started":
                yield f"{frame.data['profile']} {frame.data['sessionKey'].removeprefix('agent:')}"

    async with start_plane() as api:
        await api.attach(fake)
        head = await api.head()
        async with api.stream(head, **query) as stream:
            await send_all(api)
            heard = [(await stream.until("run.started")).data for _ in expected]
    if source == "disk":
        async with start_plane() as api, api.stream(head, **query) as stream:
            assert [start async for start in starts(stream)] == expected
    else:
        assert [
            f"{d['profile']} {d['sessionKey'].removeprefix('agent:')}" for d in heard
        ] == expected


async def test_the_stream_stays_open_and_beats_while_the_runtime_is_down(api, fake):
    await api.attach(fake)
    await fake.stop()
    await api.status("connection_refused")

    async with api.stream(await api.head(), agent="main") as stream:
        for _ in range(2):
            assert await stream.response.content.readuntil(b"\n\n") == b": heartbeat\n\n"
        await fake.start()
        await stream.until("runtime.status", status="connected")


async def test_a_cron_event_that_cannot_be_read_passes_through(api, fake):
    await api.attach(fake)
    async with api.stream(await api.head()) as stream:
        fake.send_raw('{"type": "event", "event": "cron", "payload": {"n": 1e999}}')

        assert (await stream.next()).data.get("event") == "cron"


async def test_like_events_with_no_seq_in_one_instant_are_all_kept(api, fake):
    await api.attach(fake)
    async with api.stream(await api.head()) as stream:
        for _ in range(200):
            fake.send_raw('{"type": "event", "event": "mark", "payload": {"n": 0}}')
        await emit(fake, [1])

        assert await marks(stream, 1) == [0] * 200 + [1]
