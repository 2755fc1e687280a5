"""The calls that set the gate."""

import math

from clawplane.adapter.journal import Commons
from clawplane.adapter.prices import Spent, seller_of
from clawplane.adapter.runtime import Runtime
from clawplane.adapter.runtimes import Runtimes
from clawplane.core import addresses, callers
from clawplane.core.addresses import ALL_PROFILES
from clawplane.core.clock import now_ms, to_timestamp
from clawplane.core.errors import InvalidArgument, NotFound
from clawplane.core.openclaw import Tokens
from clawplane.v1 import budget_pb2
from clawplane.v1.budget_pb2 import Budget, Pause, SetBudgetRequest, SetBudgetResponse
from clawplane.v1.usage_pb2 import GetUsageRequest, GetUsageResponse

# They report a cost with every reply.
_SELF_PRICED = ("openrouter", "claude-code")


class Budgets:
    def __init__(self, runtimes: Runtimes, commons: Commons) -> None:
        self._runtimes = runtimes
        self._commons = commons
        self._gate = commons.gate

    async def set_budget(self, request: SetBudgetRequest) -> SetBudgetResponse:
        profile, agent_id = addresses.split_address(request.profile, request.agent.lower())
        profile = profile or (self._runtimes.default if agent_id else ALL_PROFILES)
        budget = Budget(
            scope=f"{profile}/{agent_id}" if agent_id else profile, period=request.period
        )
        if not (math.isfinite(request.cost) and request.cost >= 0):
            raise InvalidArgument("cost must not be negative.", field="cost")
        for cap in filter(request.HasField, ("tokens", "cost")):
            setattr(budget, cap, getattr(request, cap))
            for runtime in self._in_scope(profile, agent_id):
                if cap == "cost":
                    await self._require_prices(runtime, agent_id)
        await self._gate.set_budget(budget)
        standing = budget in await self._gate.refresh()
        await self._commons.outbox.try_to_flush()
        return SetBudgetResponse(budget=budget if standing else None)

    async def list_budgets(
        self, request: budget_pb2.ListBudgetsRequest
    ) -> budget_pb2.ListBudgetsResponse:
        budgets = await self._gate.refresh()
        return budget_pb2.ListBudgetsResponse(budgets=budgets, pause=self._gate.pause)

    async def pause_fleet(
        self, request: budget_pb2.PauseFleetRequest
    ) -> budget_pb2.PauseFleetResponse:
        by = callers.current.get().name
        await self._gate.set_pause(
            Pause(since=to_timestamp(now_ms()), by=by, reason=request.reason)
        )
        await self._commons.outbox.try_to_flush()
        return budget_pb2.PauseFleetResponse(pause=self._gate.pause)

    async def resume_fleet(
        self, request: budget_pb2.ResumeFleetRequest
    ) -> budget_pb2.ResumeFleetResponse:
        await self._gate.set_pause(None)
        await self._commons.outbox.try_to_flush()
        return budget_pb2.ResumeFleetResponse()

    def _in_scope(self, profile: str, agent_id: str) -> list[Runtime]:
        if profile == ALL_PROFILES and not agent_id:
            return list(self._runtimes)
        known = (runtime := self._runtimes.get(profile)).journal.agents
        if agent_id and known and agent_id not in (agent.agent_id.lower() for agent in known):
            raise NotFound(f"There is no agent {profile}/{agent_id}.", field="agent")
        return [runtime]

    async def _require_prices(self, runtime: Runtime, agent_id: str) -> None:
        """A price is known from a list, or because the runtime has been giving one."""
        profile, name = runtime.profile, runtime.journal.profile
        if not profile.url or profile.kind in _SELF_PRICED:
            return
        usage = await self._commons.client.call(GetUsageRequest(profile=name), GetUsageResponse)
        priced = {
            row.model
            for row in usage.by_model
            if row.totals.cost and not row.totals.unpriced_tokens
        }
        if profile.kind == "hermes" and priced and not usage.totals.unpriced_tokens:
            return  # it lists its models under other names than it reports
        for agent in runtime.journal.agents:
            seller, model = seller_of(profile), agent.model
            if profile.is_gateway and "/" in model:
                seller, _, model = model.partition("/")
            if agent_id in ("", agent.agent_id.lower()) and model not in priced:
                sample = Spent(model, Tokens(1), seller=seller)
                if await self._commons.prices.cost(name, sample) is None:
                    which = f"the model {agent.model!r}" if agent.model else "a default model"
                    raise InvalidArgument(
                        f"{name}/{agent.agent_id} has {which}, whose price is not known,"
                        " so a cap on money would not hold.",
                        remedy="Give it one under [prices] in the config file, or cap tokens.",
                        field="cost",
                    )
