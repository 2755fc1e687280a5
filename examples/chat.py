"""Lists the agents, sends one a message, and allows the command that it asks to run."""

import asyncio

from clawplane.client import Clawplane
from clawplane.v1.approval_pb2 import APPROVAL_STATE_PENDING, DECISION_ALLOW_ONCE


async def main() -> None:
    async with Clawplane() as plane:
        agents = {f"{agent.profile}/{agent.agent_id}": agent for agent in await plane.agents()}
        print("Agents:", *agents)
        async for event in plane.follow(await plane.send(agents["demo/operator"], "Clean up")):
            heard = event.gateway_event
            if heard.approval.state == APPROVAL_STATE_PENDING:
                print("Allowing:", heard.approval.command)
                await plane.answer(heard.approval, DECISION_ALLOW_ONCE)
            elif heard.last:
                print("Reply:", heard.reply)


asyncio.run(main())
