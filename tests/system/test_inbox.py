"""One inbox over several runtimes at once."""

import pytest

from tests.processes import kill
from tests.runtimes import REAL
from tests.waiting import until

_FAKE = {"openclaw": "openclaw-4", "hermes": "hermes"}
_REAL = {"openclaw": "real-openclaw-4", "hermes": "real-hermes", "claude": "claude-code"}


@pytest.mark.parametrize(
    "names", [_FAKE, pytest.param(_REAL, marks=(*REAL, pytest.mark.smoke))], ids=["fake", "real"]
)
async def test_each_answer_reaches_only_its_own_runtime_even_after_a_crash(
    machine, start_runtime, names
):
    runtimes = {profile: await start_runtime(name) for profile, name in names.items()}

    async def ask(api, key):
        """Every runtime's run has the same id and session."""
        for profile in runtimes:
            await api.send("@exec", f"agent:main:{key}", profile, key)
        return {a["profile"]: a for a in await api.pending(len(runtimes))}

    async def allow(api, approval, left):
        await api.intent("exec-approval-resolve", id=approval["id"], decision="allow-once")
        assert (await api.ended(approval["runId"], approval["profile"]))["state"] == "done"
        assert [p for p, runtime in runtimes.items() if runtime.ran_command()] == [
            approval["profile"]
        ]
        assert len((await api.get("approvals", state="pending"))["approvals"]) == left

    server = await machine.start("up")
    async with machine.api() as api:
        for profile, runtime in runtimes.items():
            await runtime.attach(api, profile)
        waiting = await ask(api, f"first-{machine.port}")
        assert set(waiting) == set(runtimes)
        while waiting:
            await allow(api, waiting.popitem()[1], len(waiting))
        waiting = await ask(api, f"second-{machine.port}")

        await kill(server)
        await machine.start("up")
        await api.status("connected", "*")

        if lost := waiting.pop("claude", None):  # its process died with ours

            async def expired():
                return (await api.get("approvals", state="expired"))["approvals"]

            (approval,) = await until(expired)
            assert (approval["id"], "restarted" in approval["reason"]) == (lost["id"], True)
        assert {a["id"] for a in await api.pending(2)} == {a["id"] for a in waiting.values()}
        while waiting:
            await allow(api, waiting.popitem()[1], len(waiting))
