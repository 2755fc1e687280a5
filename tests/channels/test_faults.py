"""`kill -9` between each pair of steps, and an outage of its real length."""

import asyncio
import signal

import pytest

from tests.chats import MODES, saying
from tests.fakes.model import COMMAND, LONG_REPLY, REPLY
from tests.processes import kill
from tests.waiting import until

pytestmark = [pytest.mark.faults, pytest.mark.timeout(300)]

EACH = [
    pytest.param(mode, marks=[pytest.mark.smoke] * (mode == "telegram-polling")) for mode in MODES
]


@pytest.fixture
def unit():
    return 1


class Services:
    def __init__(self, machine):
        self.machine, self.running = machine, {}

    async def start(self, *names):
        for name in names:
            self.running[name] = await self.machine.start("serve", name)

    async def kill(self):
        await kill(self.running["channels"])

    async def restart(self):
        await self.kill()
        await self.start("channels")


@pytest.fixture
async def split(machine, platform, fake):
    (file := machine.home / "c.toml").write_text(platform.toml())
    machine.env["CLAWPLANE_CONFIG"] = str(file)
    services = Services(machine)
    await services.start("projection", "adapter", "scheduler", "channels", "facade")
    async with machine.api() as api:
        await api.ready()
        await api.ready("/api/runtime/connections")
        await api.attach(fake)
        platform.plane_url = api.url
        yield api, services


@pytest.mark.parametrize("platform", EACH, indirect=True)
async def test_on_the_way_in(split, platform, fake):
    api, services = split
    scheduler, adapter = services.running["scheduler"], services.running["adapter"]

    await services.kill()  # before it is stored
    saying_first = asyncio.create_task(platform.say(saying("One")))
    await services.start("channels")
    event = await saying_first
    await services.restart()  # before the platform has had the acknowledgement
    await platform.deliver(event)
    await settled(api, 1)

    platform.downloads.clear()
    await platform.say(saying("Two"), file=("a.txt", b"A"))
    await services.kill()  # before it is submitted
    platform.downloads.set()
    await services.start("channels")
    await settled(api, 2)

    scheduler.send_signal(signal.SIGSTOP)
    await platform.say(saying("Three"))
    await asyncio.sleep(1)
    await services.kill()  # before the scheduler's answer is stored
    scheduler.send_signal(signal.SIGCONT)
    await services.start("channels")
    await settled(api, 3)

    await platform.say("@exec")
    asked = await platform.shows(COMMAND)
    await settled(api, 4)
    adapter.send_signal(signal.SIGSTOP)
    await platform.click(asked, "Allow once")
    await services.kill()  # between a click and its answer
    adapter.send_signal(signal.SIGCONT)
    await services.start("channels")

    await platform.shows("Tool said")
    await platform.shows("Allowed once.")
    assert (len(await api.messages_sent()), fake.ran_command()) == (4, True)
    unknown = [d["text"] for d in await api.pages("deliveries", "deliveries", state="unknown")]
    assert unknown in ([], ["One"])  # the second kill may have come amid its reply
    assert [t for t in platform.texts(platform.ann) if len(t) < 6 and t not in unknown][-2:] == [
        "Two",
        "Three",
    ]
    assert platform.texts(platform.ann).count("One") in (1, 1 - len(unknown))


@pytest.mark.parametrize("platform", EACH, indirect=True)
async def test_on_the_way_out(split, platform, fake):
    api, services = split

    await start_a_long_reply(platform, fake)
    await services.restart()  # in the middle of the reply
    await settled(api, 1)
    assert " ".join(platform.texts(platform.ann)).split() == LONG_REPLY.split()

    await api.intent("fleet-pause")
    await platform.say("Hi", platform.bo)
    (job,) = await until(lambda: api.pages("jobs", "jobs", state="queued"))
    await services.kill()  # before it has heard of the job's end
    await api.intent("fleet-resume")
    await api.job_ended(job["jobId"])
    await services.start("channels")
    await settled(api, 2)

    for count, fault in enumerate(("stall", "hang"), 3):  # before the platform has it, and after
        happened = platform.fault(fault)
        await platform.say(saying(fault), platform.bo)
        await happened.wait()
        await services.restart()
        assert (await settled(api, count))["state"] == "unknown"

    platform.fault("pass")
    platform.faults.extend([("slow", asyncio.Event())] * 2)
    await platform.say(saying("a" * 3000 + "\n\n" + "b" * 3000), platform.bo)
    await until(lambda: _is_stalled(api))
    await services.kill()  # between two parts
    await asyncio.sleep(1)
    await services.start("channels")

    assert (await settled(api, 5))["state"] == "sent"
    assert platform.texts(platform.bo) == [REPLY, "hang", "a" * 3000, "b" * 3000]


@pytest.mark.parametrize("platform", MODES, indirect=True)
async def test_an_outage_of_thirty_seconds_amid_a_reply(chat, platform, fake):
    await start_a_long_reply(platform, fake)

    await platform.stop()
    await asyncio.sleep(30)
    await platform.start()

    assert (await settled(chat, 1))["state"] == "sent"
    assert " ".join(platform.texts(platform.ann)).split() == LONG_REPLY.split()


async def start_a_long_reply(platform, fake):
    fake.agents.pauses["long"] = 0.15
    await platform.say("@long")
    await until(lambda: platform.messages if platform.edits else platform.typing)
    await asyncio.sleep(0.2)  # for the draft's id to be stored
    assert all(text.endswith(" …") for text in platform.texts(platform.ann))


async def settled(api, count):
    """Waits until that many deliveries have ended, and returns the last."""

    async def probe():
        found = await api.pages("deliveries", "deliveries")
        return len(found) == count and all(d["state"] != "waiting" for d in found) and found[0]

    await api.ready("/api/runtime/deliveries")
    return await until(probe)


async def _is_stalled(api):
    return any(d["error"] for d in await api.pages("deliveries", "deliveries", state="waiting"))
