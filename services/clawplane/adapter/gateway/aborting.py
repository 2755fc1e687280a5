"""Stops the runs that `chat.abort` does not reach."""

from contextlib import suppress

import msgspec

from clawplane.adapter.driver import Params
from clawplane.adapter.gateway.connecting import Gateway
from clawplane.adapter.journal import Journal
from clawplane.core import openclaw
from clawplane.core.errors import RuntimeRefused


class _Stopped(openclaw.Shape):
    aborted_run_id: str | None = None
    interrupted_active_run: bool = False


async def abort(journal: Journal, gateway: Gateway, params: Params) -> bytes:
    link, dialect, wanted = gateway.link, gateway.dialect, params.get("runId")
    key = journal.full_key(str(params.get("sessionKey", ""))).lower()
    payload = await link.request("chat.abort", params)
    stopped = openclaw.aborted_runs(payload)
    if stopped and not dialect.has_follow_ups:
        return payload
    work = await journal.open_work(key)
    # To the gateway, a run that asked for approval is over. To us it is still open.
    linked = [
        item
        for item in work.links
        if item.approval.session_key == key and wanted in (None, item.approval.run_id)
    ]
    for item in linked:
        if wanted:
            await link.request("chat.abort", {**params, "runId": item.follow_up_id})
        # A pending approval stays, as on the gateway: Studio's UI aborts a run to pause it.
        journal.recover("chat", openclaw.ending(item.approval.run_id, key, "aborted"))
        stopped.append(item.approval.run_id)
    # What the gateway began by itself, from its cron or a channel.
    theirs = [
        run.run_id
        for run in work.runs
        if not run.HasField("message") and wanted in (None, run.run_id) and not stopped
    ]
    for run_id in theirs:
        with suppress(RuntimeRefused):
            answer = openclaw.read(await link.request(*dialect.call_to_stop(key, run_id)), _Stopped)
            if answer and (answer.aborted_run_id or answer.interrupted_active_run):
                journal.recover("chat", openclaw.ending(run_id, key, "aborted"))  # none may come
                stopped.append(run_id)
    if not linked and not theirs:
        return payload
    parents = {item.follow_up_id: item.approval.run_id for item in linked}
    run_ids = list(dict.fromkeys(parents.get(run_id, run_id) for run_id in stopped))
    return msgspec.json.encode(openclaw.abort_answer(run_ids))
