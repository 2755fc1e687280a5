"""Looks for what is wrong and stays so: a runtime that is down, a budget, the disk."""

import asyncio
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from clawplane.channels import agents
from clawplane.channels.alerts import Alerts
from clawplane.channels.connection import Connection
from clawplane.channels.store import Store
from clawplane.core.client import Client
from clawplane.core.errors import PlaneError
from clawplane.core.fields import words_of
from clawplane.v1.budget_pb2 import Budget, ListBudgetsRequest, ListBudgetsResponse, Period
from clawplane.v1.profile_pb2 import ListProfilesRequest, ListProfilesResponse
from clawplane.v1.status_pb2 import STATUS_CONNECTED, STATUS_STOPPED

_SECONDS = 5
# It is low under both.
_LOW_BYTES, _LOW_SHARE = 2 * 10**9, 0.1


async def look_forever(
    connections: Mapping[str, Connection],
    store: Store,
    client: Client,
    alerts: Alerts,
    state_dir: Path,
    unit: float,
) -> None:
    while True:
        with suppress(PlaneError):
            faults = await agents.faults_of(client, connections.values())
            down = {id_: f"{id_} carries no messages. {fault}" for id_, fault in faults.items()}
            if all(c.error is not None for c in connections.values()):
                await store(alerts.match, "connection", down, lasting=True)
            await store(alerts.match, "disk", await asyncio.to_thread(_disk, state_dir))
            try:
                runtimes, budgets = await _runtimes(client), await _budgets(client)
            except PlaneError as error:
                await store(alerts.match, "service", {"adapter": error.message}, lasting=True)
            else:
                await store(alerts.match, "service", {})
                await store(alerts.match, "runtime", runtimes, lasting=True)
                await store(alerts.match, "budget", budgets)
        await asyncio.sleep(_SECONDS * unit)


async def _runtimes(client: Client) -> dict[str, str]:
    """One that an admin has disconnected is not down."""
    profiles = (await client.call(ListProfilesRequest(), ListProfilesResponse)).profiles
    return {
        profile.name: f"The runtime {profile.name} is down. {profile.error}".strip()
        for profile in profiles
        if profile.status not in (STATUS_CONNECTED, STATUS_STOPPED)
    }


async def _budgets(client: Client) -> dict[str, str]:
    found = {}
    for budget in (await client.call(ListBudgetsRequest(), ListBudgetsResponse)).budgets:
        period = words_of(Period.DESCRIPTOR)[budget.period]
        name = (
            f"The budget of {'the fleet' if budget.scope == '*' else budget.scope} for the {period}"
        )
        if budget.state >= Budget.STATE_WARNING:
            found[f"{budget.scope}:{period}:warning"] = f"{name} is four fifths spent."
        if budget.state == Budget.STATE_EXCEEDED:
            found[f"{budget.scope}:{period}:exceeded"] = f"{name} is spent, so its work waits."
    return found


def _disk(folder: Path) -> dict[str, str]:
    total, _, free = shutil.disk_usage(folder)
    low = free < min(_LOW_BYTES, total * _LOW_SHARE)
    return {"state": f"The state folder's disk has {free // 10**6:,} MB left."} if low else {}
