import asyncio
from functools import partial
from pathlib import Path

import pytest

from clawplane.adapter import deletions
from tests.studio import fleet_of, job_for, jobs_of
from tests.waiting import until

STATE = "/api/runtime/agent-state"


async def trashed(api):
    return (await api.get("trash"))["agents"]


@pytest.fixture
async def workspace(api, local):
    """Of an agent `doomed` that has a file and a job."""
    folder = Path((await api.intent("agent-create", name="Doomed"))["workspace"])
    (folder / "notes.txt").write_text("Mine")
    await api.intent("cron-add", **job_for("doomed"))
    return folder


async def test_a_deletion_finishes_after_its_caller_has_left(api, local, workspace):
    deleting = asyncio.create_task(api.intent("agent-delete", agentId="doomed"))
    local.before["config.get"].append(deleting.cancel)

    with pytest.raises(asyncio.CancelledError):
        await deleting

    await until(partial(trashed, api))
    assert (workspace.exists(), local.management.jobs) == (False, {})


async def test_a_refused_deletion_is_undone(api, local, refuse, workspace):
    local.before["agents.delete"].append(refuse)

    assert (await api.post("agent-delete", agentId="doomed"))[0] == 400

    assert (workspace / "notes.txt").read_text() == "Mine"
    assert await jobs_of(api, "doomed") == ["Hourly"]
    assert (await api.get("trash"))["agents"] == []


async def test_a_deletion_whose_answer_is_lost_still_counts(api, local, workspace):
    local.before["agents.delete"].append(local.drop_connections)

    await api.intent("agent-delete", agentId="doomed")

    assert [agent["agentId"] for agent in (await api.get("trash"))["agents"]] == ["doomed"]


async def test_a_deletion_of_unknown_outcome_is_settled_after_a_restart(start_plane, fake):
    async with start_plane(unit=0.01) as api:
        await api.attach(fake, local=True)
        fake.management.add_agent("doomed")
        await api.intent("cron-add", **job_for("doomed"))
        stops = []
        fake.before["agents.delete"] += [
            lambda: (fake.drop_connections(), stops.append(asyncio.create_task(fake.stop())))
        ]

        assert (await api.post("agent-delete", agentId="doomed"))[0] == 503
        await stops[0]

    await fake.start()
    async with start_plane() as api:
        await until(partial(trashed, api))
        await api.intent("agent-restore", agentId="doomed")
        assert await jobs_of(api, "doomed") == ["Hourly"]


async def test_a_deletion_that_the_ui_abandons_is_undone(api, local, workspace, monkeypatch):
    monkeypatch.setattr(deletions, "_GRACE_SECONDS", 10)
    await api.ok("POST", STATE, json={"agentId": "doomed"})
    await api.intent("cron-remove-agent", agentId="doomed")
    (workspace / "notes.txt").write_text("Newer")

    assert await until(partial(jobs_of, api, "doomed")) == ["Hourly"]

    await api.intent("agent-delete", agentId="doomed")
    await api.intent("agent-restore", agentId="doomed")
    assert (workspace / "notes.txt").read_text() == "Newer"


async def test_files_that_cannot_move_stay_and_the_agent_can_be_restored(api, local, workspace):
    (workspace.parent / "trash").write_text("In the way")

    assert "Cannot move" in (await api.intent("agent-delete", agentId="doomed"))["note"]

    await api.intent("agent-restore", agentId="doomed")
    assert (workspace / "notes.txt").read_text() == "Mine"


async def test_a_failed_restore_leaves_the_agent_in_the_trash(api, local, refuse, workspace):
    await api.intent("agent-delete", agentId="doomed")
    local.before["cron.add"].append(refuse)

    assert (await api.post("agent-restore", agentId="doomed"))[0] == 400
    assert (await fleet_of(api, "doomed"))[0] is None

    await api.intent("agent-restore", agentId="doomed")
    assert (workspace / "notes.txt").read_text() == "Mine"


async def test_a_failed_creation_leaves_no_agent(api, local, refuse):
    local.before["agents.update"].append(refuse)

    assert (await api.post("agent-create", name="Half"))[0] == 400

    assert "half" not in local.management.entries() | local.management.approvals["agents"]


@pytest.mark.parametrize(
    ("place", "moves"),
    [(".openclaw/custom", True), (".openclaw/shared/mine", False), ("code", False)],
)
async def test_a_custom_workspace_moves_only_if_it_is_ours_to_move(api, local, place, moves):
    folder = local.home / place
    folder.mkdir(parents=True)
    local.management.add_agent("neighbour", workspace=str(local.home / ".openclaw/shared"))
    local.management.add_agent("custom", workspace=str(folder))

    await api.intent("agent-delete", agentId="custom")
    assert folder.exists() != moves

    await api.intent("agent-restore", agentId="custom")
    assert (folder.exists(), local.management.workspace("custom")) == (True, folder)


async def test_a_mounted_folder_is_found_under_its_own_name(api, local, workspace, tmp_path):
    (tmp_path / "mount/workspace-doomed").mkdir(parents=True)
    await api.put_profile("openclaw", folder=str(tmp_path / "mount"))

    await api.intent("agent-delete", agentId="doomed")

    moved = (await api.get("trash"))["agents"][0]["moved"]
    assert [move["from"] for move in moved] == [str(tmp_path.resolve() / "mount/workspace-doomed")]


async def test_without_a_folder_nothing_moves_and_it_says_so(api, local, workspace):
    await api.put_profile("openclaw", folder="")

    result = (await api.ok("POST", STATE, json={"agentId": "doomed"}))["result"]

    assert (result["moved"], workspace.exists()) == ([], True)
    assert "stay where they are" in result["note"]


async def test_only_a_recorded_trash_folder_is_restored(api, local, workspace):
    for folder in (str(workspace), "$(touch pwned); x"):
        status, error = await api.request(
            "PUT", STATE, json={"agentId": "doomed", "trashDir": folder}
        )

        assert (status, error["error"]) == (404, f"trashDir does not exist: {folder}")


async def test_removing_jobs_is_all_or_nothing_whatever_their_kind(api, local, refuse):
    for number in range(5):  # more than a page
        await api.intent("cron-add", **job_for("other", str(number), sessionTarget="session:x"))
    local.before["cron.remove"] += [lambda: None, lambda: None, refuse]

    assert (await api.post("cron-remove-agent", agentId="other"))[0] == 400
    assert await jobs_of(api, "other") == list("01234")
    assert len((await api.intent("cron-remove-agent", agentId="other"))["removedJobs"]) == 5
