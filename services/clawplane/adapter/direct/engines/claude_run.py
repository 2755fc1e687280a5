"""Follows one run of Claude Code, and answers for its tools."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial

import claude_agent_sdk as sdk
import msgspec

from clawplane.adapter.direct.engine import Failure, Stopped
from clawplane.adapter.direct.engines import web
from clawplane.adapter.direct.engines.model_loop import CUT_OFF
from clawplane.adapter.direct.questions import ALWAYS, DENY, ONCE, WAIT_SECONDS
from clawplane.adapter.direct.records import Permissions
from clawplane.adapter.direct.turn import Turn
from clawplane.adapter.prices import Spent
from clawplane.core.openclaw import Json, Tokens

_SHELL = "Bash"
_SERVER = "clawplane"


def tools_for(permissions: Permissions) -> list[str]:
    """Its other tools wait for a terminal, or start work that would outlive the run."""
    return [
        "Task",
        *[_SHELL] * (permissions.command_mode != "off"),
        *["Read", "Glob", "Grep", "Edit", "Write", "NotebookEdit"] * permissions.file_tools,
        *["WebFetch", "WebSearch"] * permissions.web_access,
    ]


class ClaudeRun:
    def __init__(self, turn: Turn, cwd: str, counts: bool) -> None:
        """Unless it `counts` its tokens itself, the proxy does."""
        self._turn = turn
        self._counts = counts
        self._cwd = cwd
        self._said: list[str] = []
        self._tools: dict[str, str] = {}

    async def follow(self, messages: AsyncIterator[sdk.Message]) -> None:
        clock = asyncio.get_running_loop().time
        patience = WAIT_SECONDS + web.SILENCE_SECONDS
        try:
            async with asyncio.timeout(patience) as silence:
                async for message in messages:
                    silence.reschedule(clock() + patience)
                    if isinstance(message, sdk.ResultMessage):
                        return await self._end(message)
                    self._take(message)
        except TimeoutError:
            raise Failure(f"Claude Code said nothing for {patience:g} seconds.") from None
        raise Failure("Claude Code ended before its reply did.")

    def servers(self) -> dict[str, sdk.McpServerConfig]:
        """They run in our process, so the child has no token that a command could read."""

        async def call(name: str, arguments: Json) -> Json:
            text, failed, _ = await self._turn.use_tool(name, arguments)
            return {"content": [{"type": "text", "text": text}], "is_error": failed}

        tools = [
            sdk.SdkMcpTool(t["name"], t["description"], t["parameters"], partial(call, t["name"]))
            for t in self._turn.tools()
        ]
        return {_SERVER: sdk.create_sdk_mcp_server(_SERVER, tools=tools)}

    async def always_ask(self, call: sdk.HookInput, *_: object) -> sdk.HookJSONOutput:
        """Left to itself, it runs the commands and fetches the pages that it deems harmless."""
        self._cwd = call["cwd"]
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}

    async def can_use_tool(
        self, name: str, arguments: Json, context: sdk.ToolPermissionContext
    ) -> sdk.PermissionResult:
        agent, is_shell = self._turn.agent, name == _SHELL
        if name.startswith(f"mcp__{_SERVER}__"):
            return sdk.PermissionResultAllow()
        if name not in tools_for(agent.permissions):  # they may have changed during the run
            return sdk.PermissionResultDeny(message=f"This agent may not use {name}.")
        shown = msgspec.json.encode(arguments).decode()
        command = str(arguments.get("command")) if is_shell else f"{name} {shown}"
        if agent.permissions.command_mode == "auto" or (is_shell and command in agent.allowed):
            return sdk.PermissionResultAllow()
        decisions = (ONCE, ALWAYS, DENY) if is_shell else (ONCE, DENY)
        question = self._turn.ask(command, decisions, cwd=self._cwd)
        decision = await question.wait()
        if decision == ALWAYS:
            await self._turn.agents.allow(agent.id, command)
        if decision in (ONCE, ALWAYS):
            return sdk.PermissionResultAllow()
        return sdk.PermissionResultDeny(message=question.why_not)

    def _take(self, message: sdk.Message) -> None:
        voice, own = self._turn.voice, not getattr(message, "parent_tool_use_id", None)
        match message:
            case sdk.StreamEvent(event={"type": "message_start"}) if own:
                self._settle_text()
            case sdk.StreamEvent(event={"type": "content_block_delta", "delta": delta}) if own:
                voice.thoughts.add(delta.get("thinking") or "")
                voice.reply.add(delta.get("text") or "")
            case sdk.AssistantMessage(error=None, content=blocks):
                for block in blocks:
                    if isinstance(block, sdk.TextBlock) and own:
                        self._said.append(block.text.strip("\n"))
                        self._settle_text()
                    elif isinstance(block, sdk.ToolUseBlock):
                        self._tools[block.id] = block.name
                        voice.tool_started(block.id, block.name, block.input)
            case sdk.UserMessage(content=list(blocks)):
                for block in blocks:
                    if isinstance(block, sdk.ToolResultBlock):
                        name, text = self._tools.pop(block.tool_use_id, ""), _text_of(block)
                        voice.tool_ended(block.tool_use_id, name, text, bool(block.is_error))
            case sdk.SystemMessage(subtype="api_retry", data=data):
                voice.retrying(str(data.get("error")), data.get("retry_delay_ms", 0) / 1000)

    def _settle_text(self) -> None:
        """It asks again after a broken stream, so only whole blocks can be trusted."""
        self._turn.voice.reply.replace("\n\n".join(self._said))
        self._turn.voice.reply.part()

    async def _end(self, result: sdk.ResultMessage) -> None:
        totals = {model: _spent(model, used) for model, used in (result.model_usage or {}).items()}
        if self._counts:
            await self._turn.spend_up_to(totals)
        if (result.terminal_reason or "").startswith("aborted"):
            raise Stopped
        if result.is_error:
            reasons = result.result or " ".join(result.errors or ()) or result.subtype
            raise Failure(web.words_of(reasons), result.api_error_status or 0)
        if result.stop_reason == "max_tokens":
            raise Failure(CUT_OFF)


def _spent(model: str, used: sdk.types.ModelUsage) -> Spent:
    """Totals over the session. For a model that it does not know, its cost is a guess."""
    tokens = Tokens(
        used["inputTokens"],
        used["outputTokens"],
        used["cacheReadInputTokens"],
        used["cacheCreationInputTokens"],
    )
    return Spent(model, tokens, None if used.get("costBasis") == "unknown" else used["costUSD"])


def _text_of(result: sdk.ToolResultBlock) -> str:
    if isinstance(result.content, list):
        return "\n".join(str(block.get("text", "")) for block in result.content)
    return result.content or ""
