"""Whether a run may start: the fleet's pause, and the budgets with what has been spent.

Spending is added up here as it is heard, which can only overstate it. The log is asked for the
exact figures whenever that sum crosses a line.
"""

import asyncio
from datetime import UTC, datetime, timedelta

from clawplane.adapter import store
from clawplane.adapter.outbox import Outbox
from clawplane.core import addresses
from clawplane.core.client import Client
from clawplane.core.clock import DAY_MS, from_timestamp, now_ms, to_timestamp
from clawplane.core.database import Database
from clawplane.core.documents import own_document
from clawplane.core.errors import FleetPaused, OverBudget, PlaneError, TooLarge
from clawplane.core.tasks import Pulse, wait_at_most
from clawplane.v1.budget_pb2 import PERIOD_DAY, Budget, Pause, Period
from clawplane.v1.event_pb2 import BudgetExceeded, BudgetWarning, FleetResumed, RunUsage
from clawplane.v1.run_pb2 import Usage
from clawplane.v1.usage_pb2 import GetUsageRequest, GetUsageResponse, Totals

MAX_BUDGETS = 10_000

_WARN_AT = 0.8
_EVENTS = {Budget.STATE_WARNING: BudgetWarning, Budget.STATE_EXCEEDED: BudgetExceeded}


class Gate:
    def __init__(self, database: Database, outbox: Outbox, client: Client, changes: Pulse) -> None:
        self.pause: Pause | None = None
        # Why nothing may run, by scope. A pause is not among them, as it lets running work finish.
        self.stops: dict[str, str] = {}
        self._run = database.run
        self._outbox = outbox
        self._client = client
        self._changes = changes
        self._budgets: dict[tuple[str, Period], Budget] = {}
        # The models on which agents under a cap on money have spent tokens that have no price.
        self._unpriced: dict[str, str] = {}
        self._unpriced_on_disk: dict[str, str] = {}
        self._heard_meanwhile: list[tuple[str, str, Usage]] | None = None
        self._stale = asyncio.Event()
        self._day = 0
        self._lock = asyncio.Lock()

    async def load(self) -> None:
        self.pause, budgets = await self._run(store.pause_and_budgets)
        self._budgets = {(budget.scope, budget.period): budget for budget in budgets}
        self._unpriced = self._unpriced_on_disk = await self._run(store.unpriced)
        self._derive()

    def holds(self) -> dict[str, str]:
        if self.pause is None:
            return self.stops
        because = f" ({self.pause.reason})" if self.pause.reason else ""
        return self.stops | {addresses.ALL_PROFILES: f"The fleet is paused{because}."}

    async def check(self, profile: str, agent_id: str) -> None:
        if self._budgets and (self._in_doubt() or self._lock.locked()):
            await self.refresh(only_in_doubt=True)
        if self.pause:
            raise FleetPaused(self.holds()[addresses.ALL_PROFILES], remedy="Resume it.")
        if reason := addresses.first_in_scope(self.stops, profile, agent_id):
            raise OverBudget(reason, remedy="`clawplane budget` shows and changes the budgets.")

    async def wait_until_open(self, profile: str, agent_id: str) -> None:
        while addresses.first_in_scope(self.holds(), profile, agent_id):
            await self._changes.next().wait()

    def note(self, profile: str, event: RunUsage) -> None:
        if not (self._budgets and event.HasField("usage")):
            return
        agent_id, usage = addresses.agent_of(event.session_key), event.usage
        self._add(profile, agent_id, usage)
        if self._heard_meanwhile is not None:
            self._heard_meanwhile.append((profile, agent_id, usage))
        recent = now_ms() - (from_timestamp(event.spent_at) or now_ms()) < DAY_MS
        capped = any(budget.HasField("cost") for budget in self._over(profile, agent_id))
        if recent and capped and not usage.HasField("cost"):
            self._set_unpriced(self._unpriced | {f"{profile}/{agent_id}": event.model})

    def forgive(self, scope: str) -> None:
        """Its agents, their models or its caps have changed, so each may show its price again."""
        self._set_unpriced(
            {
                address: model
                for address, model in self._unpriced.items()
                if scope not in addresses.scopes_of(*address.split("/", 1))
            }
        )

    async def set_pause(self, pause: Pause | None) -> None:
        async with self._lock:
            if bool(pause) != bool(self.pause):
                await self._run(store.save_pause, pause)
                self.pause = pause
                self._outbox.write(own_document("", pause or FleetResumed()))
                self._changes.fire()

    async def set_budget(self, budget: Budget) -> None:
        key = (budget.scope, budget.period)
        capped = budget.HasField("tokens") or budget.HasField("cost")
        async with self._lock:
            if capped and key not in self._budgets and len(self._budgets) >= MAX_BUDGETS:
                raise TooLarge(f"There can be at most {MAX_BUDGETS:,} budgets.")
            await self._run(store.save_budgets if capped else store.remove_budgets, [budget])
            self._budgets.pop(key, None)
            if capped:
                self._budgets[key] = budget
            self.forgive(budget.scope)
            self._stale.set()
            self._derive()

    async def refresh(self, only_in_doubt: bool = False) -> list[Budget]:
        """Returns the budgets as the log has them."""
        async with self._lock:
            if self._in_doubt() or not only_in_doubt:
                self._stale.clear()
                self._heard_meanwhile = []
                try:
                    if (unpriced := self._unpriced) != self._unpriced_on_disk:
                        await self._run(store.save_unpriced, unpriced)
                        self._unpriced_on_disk = unpriced
                    await self._read_spending()
                except BaseException:
                    self._stale.set()
                    raise
                finally:
                    heard, self._heard_meanwhile = self._heard_meanwhile, None
                for spending in heard:
                    self._add(*spending)
            return [self._budgets[key] for key in sorted(self._budgets)]

    async def run(self) -> None:
        while True:
            try:
                await self.refresh(only_in_doubt=True)
            except PlaneError:  # the log is out of reach, so nothing can start anyway
                await asyncio.sleep(1)
            await wait_at_most(self._stale, min(60, (DAY_MS - now_ms() % DAY_MS) / 1000))

    def _set_unpriced(self, models: dict[str, str]) -> None:
        if models != self._unpriced:
            self._unpriced = models
            self._stale.set()
            self._derive()

    def _in_doubt(self) -> bool:
        return self._stale.is_set() or self._day != now_ms() // DAY_MS

    async def _read_spending(self) -> None:
        day = now_ms() // DAY_MS
        spending = {}
        for period in {period for _, period in self._budgets}:
            await self._outbox.flush()
            first, _ = _bounds(period, day)
            query = GetUsageRequest(since=first.date().isoformat())
            spending[period] = _by_scope(await self._client.call(query, GetUsageResponse))
        changed = []
        for budget in self._budgets.values():
            budget.spent_tokens, budget.spent_cost = spending[budget.period].get(
                budget.scope, (0, 0)
            )
            resets_at = int(_bounds(budget.period, day)[1].timestamp() * 1000)
            same_period = from_timestamp(budget.resets_at) == resets_at
            before = budget.state if same_period else Budget.STATE_UNSPECIFIED
            budget.state = _state_of(budget)
            budget.resets_at.CopyFrom(to_timestamp(resets_at) or budget.resets_at)
            profile = budget.scope.partition("/")[0].removeprefix(addresses.ALL_PROFILES)
            for state, event in _EVENTS.items():
                if before < state <= budget.state:
                    self._outbox.write(own_document(profile, event(budget=budget)))
            if budget.state != before:
                changed.append(budget)
        self._day = day
        self._derive()
        if changed:  # so that no event is repeated after a restart
            await self._run(store.save_budgets, changed)

    def _over(self, profile: str, agent_id: str) -> list[Budget]:
        keys = ((s, p) for s in addresses.scopes_of(profile, agent_id) for p in Period.values())
        return [self._budgets[key] for key in keys if key in self._budgets]

    def _add(self, profile: str, agent_id: str, usage: Usage) -> None:
        for budget in self._over(profile, agent_id):
            budget.spent_tokens += _tokens_of(usage)
            budget.spent_cost += usage.cost
            if _state_of(budget) != budget.state:
                self._stale.set()

    def _derive(self) -> None:
        stops = {
            address: f"{address} has a cap on money, and its model {model!r} has no known price."
            for address, model in self._unpriced.items()
        }
        for (scope, period), budget in self._budgets.items():
            if budget.state == Budget.STATE_EXCEEDED:
                whose = "the fleet" if scope == addresses.ALL_PROFILES else scope
                often = "daily" if period == PERIOD_DAY else "monthly"
                stops[scope] = f"The {often} budget of {whose} is spent."
        if stops != self.stops:
            self.stops = stops
            self._changes.fire()


def _state_of(budget: Budget) -> Budget.State:
    caps = {
        "tokens": (budget.spent_tokens, budget.tokens),
        "cost": (budget.spent_cost, budget.cost),
    }
    pairs = [pair for name, pair in caps.items() if budget.HasField(name)]
    if any(round(spent, 9) >= cap for spent, cap in pairs):
        return Budget.STATE_EXCEEDED
    near = any(spent >= cap * _WARN_AT for spent, cap in pairs)
    return Budget.STATE_WARNING if near else Budget.STATE_OK


def _bounds(period: Period, day: int) -> tuple[datetime, datetime]:
    today = datetime.fromtimestamp(day * DAY_MS / 1000, UTC)
    if period == PERIOD_DAY:
        return today, today + timedelta(1)
    return today.replace(day=1), (today.replace(day=1) + timedelta(32)).replace(day=1)


def _by_scope(usage: GetUsageResponse) -> dict[str, tuple[int, float]]:
    spent: dict[str, tuple[int, float]] = {}
    for agent in usage.by_agent:
        for scope in addresses.scopes_of(agent.profile, agent.agent_id):
            tokens, cost = spent.get(scope, (0, 0))
            spent[scope] = tokens + _tokens_of(agent.totals), round(cost + agent.totals.cost, 9)
    return spent


def _tokens_of(counts: Usage | Totals) -> int:
    return counts.input + counts.output + counts.cache_read + counts.cache_write
