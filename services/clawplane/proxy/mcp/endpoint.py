"""A server as the sandbox sees it: only tools, one call at a time, and each one checked."""

import re
from typing import Any

import msgspec

from clawplane.core import openclaw, tool_policy
from clawplane.core.errors import Forbidden, PlaneError
from clawplane.core.masking import Mask
from clawplane.core.openclaw import Json
from clawplane.core.version import version
from clawplane.proxy.mcp.sign_ins import SignedOut, SignIns
from clawplane.proxy.mcp.upstreams import Upstreams
from clawplane.proxy.passes import Holder
from clawplane.v1 import proxy_pb2 as pb

_PROTOCOL = "2025-06-18"
_SIGN_IN = "sign_in"
_CREDENTIAL = re.compile("auth|key|token|secret|cookie|password", re.IGNORECASE)


class _Params(msgspec.Struct):
    name: str = ""
    arguments: Json | None = None


class _Request(msgspec.Struct):
    method: str = ""
    id: str | int | None = None
    params: _Params | None = None


class Endpoint:
    def __init__(self, upstreams: Upstreams, sign_ins: SignIns) -> None:
        self._upstreams = upstreams
        self._sign_ins = sign_ins

    async def answer(self, holder: Holder, server: str, body: bytes) -> bytes:
        """Empty for a notification."""
        if server != tool_policy.OWN_SERVER and server not in holder.granted.servers:
            unknown = Forbidden("This agent has no such server.")
            await holder.refuse(f"mcp {server}", unknown)
            raise unknown
        if (request := openclaw.read(body, _Request)) is None:
            return _error(None, -32600, "Send one JSON-RPC request, and no batch.")
        if request.id is None:
            return b""
        result: Json = {}
        try:
            if request.method == "initialize":
                result = {"protocolVersion": _PROTOCOL, "capabilities": {"tools": {}}}
                result["serverInfo"] = {"name": server, "version": version()}
            elif request.method == "tools/list":
                result = {"tools": await self._list(holder, server)}
            elif request.method == "tools/call":
                result = await self._call(holder, server, request.params or _Params())
            elif request.method != "ping":
                return _error(request.id, -32601, "Only tools are served here.")
            answer = msgspec.json.encode({"jsonrpc": "2.0", "id": request.id, "result": result})
        except PlaneError as error:
            answer = _error(request.id, -32603, error.explained)
        return Mask(*await self._secrets_of(holder, server))(answer)

    async def _list(self, holder: Holder, server: str) -> list[Json]:
        try:
            return list((await self._tools(holder, server)).values())
        except SignedOut:
            words = f"Gives the user a link to sign in to {server}. Its tools come after that."
            return [{"name": _SIGN_IN, "description": words, "inputSchema": {"type": "object"}}]

    async def _tools(self, holder: Holder, server: str) -> dict[str, Json]:
        if server == tool_policy.OWN_SERVER:
            own = msgspec.json.decode(holder.granted.own_tools or b"[]", type=list[Json])
            found = [{"inputSchema": tool.pop("parameters"), **tool} for tool in own]
        else:
            found = await self._upstreams.tools(holder, server)
        return {
            tool["name"]: tool
            for tool in found
            if tool_policy.offers(holder.granted.tools, tool_policy.mcp_name(server, tool["name"]))
        }

    async def _call(self, holder: Holder, server: str, call: _Params) -> Json:
        """The tools are listed anew, so one that cannot be looked up is never called."""
        token, arguments = holder.granted.token, msgspec.json.encode(call.arguments or {})
        try:
            if (tool := (await self._tools(holder, server)).get(call.name)) is None:
                if call.name == _SIGN_IN:
                    return _text("The user is signed in. The tools come with their next message.")
                raise Forbidden("This agent has no such tool.")
            if server == tool_policy.OWN_SERVER:
                use = pb.UseToolRequest(token=token, tool=call.name, arguments=arguments)
                used = await holder.client.call(use, pb.UseToolResponse)
                return _text(used.text, used.failed)
            if not _needs_no_approval(holder.granted.tools, server, tool):
                ask = pb.AskApprovalRequest(
                    token=token, server=server, tool=call.name, arguments=arguments
                )
                if refusal := (await holder.client.call(ask, pb.AskApprovalResponse)).refusal:
                    return _text(refusal, failed=True)
                await self._upstreams.tools(holder, server)  # its session may have lapsed
            return await self._upstreams.call(holder, server, call.name, call.arguments or {})
        except SignedOut as out:
            return _text(await self._sign_ins.start(holder, server, out), call.name != _SIGN_IN)
        except Forbidden as refusal:
            await holder.refuse(tool_policy.mcp_name(server, call.name), refusal)
            return _text(refusal.message, failed=True)

    async def _secrets_of(self, holder: Holder, name: str) -> list[str]:
        """A server may quote what it was given."""
        if (server := holder.granted.servers.get(name)) is None:
            return []
        given = [v.rpartition(" ")[2] for k, v in server.headers.items() if _CREDENTIAL.search(k)]
        return [*given, *server.secrets, await self._sign_ins.token_of(holder, name)]


def _needs_no_approval(tools: pb.Pass.Tools, server: str, tool: Json) -> bool:
    reads_only = tool.get("annotations", {}).get("readOnlyHint") is True
    return reads_only or tool_policy.is_pre_approved(tools, server, tool["name"])


def _text(text: str, failed: bool = False) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def _error(id_: Any, code: int, message: str) -> bytes:
    error = {"code": code, "message": message}
    return msgspec.json.encode({"jsonrpc": "2.0", "id": id_, "error": error})
