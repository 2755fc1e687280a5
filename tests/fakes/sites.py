"""A site on a loopback address, and an MCP server with its authorization server."""

import base64
import hashlib
import json
import secrets
from urllib.parse import urlencode

from aiohttp import web

from tests.waiting import free_port

_ANY = {"type": "object"}
TOOLS = [
    {"name": "look", "inputSchema": _ANY, "annotations": {"readOnlyHint": True}},
    {"name": "reserve", "inputSchema": _ANY, "annotations": {"destructiveHint": False}},
    {"name": "discard", "inputSchema": _ANY},
]


class Site:
    """Answers each request with what it was asked."""

    def __init__(self, host="127.0.0.2", port=None):
        self.host, self.port = host, port or free_port()
        self.place = f"{host}:{self.port}"
        self.url = f"http://{self.place}"
        self.requests = []

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, self.host, self.port).start()
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _handle(self, request):
        self.requests.append(request)
        return await self.answer(request)

    async def answer(self, request):
        if place := request.query.get("to"):
            raise web.HTTPFound(place)
        return web.Response(text=f"Served {request.host}{request.path} {await request.text()}")


class McpServer(Site):
    def __init__(self, token=None, oauth=False, device=False, **place):
        super().__init__(**place)
        self.oauth, self.device, self.issuer = oauth, device, self.url
        # Whose each access token is.
        self.tokens = {token: "the operator"} if token else {}
        self.calls, self.sessions, self.grants = [], set(), []
        self.lists = True
        self._codes = {}

    def sign_in(self, query, user):
        """Takes the query of the link, and returns where the browser is sent."""
        self._codes[code := secrets.token_hex()] = user, query["code_challenge"]
        return f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"

    def enter_code(self, user):
        self._codes["device"] = user, None

    async def answer(self, request):
        path = request.path
        if path == "/mcp":
            return await self._mcp(request)
        if self.oauth and "oauth-protected-resource" in path:
            found = {"resource": f"{self.url}/mcp", "authorization_servers": [self.issuer]}
        elif self.oauth and "oauth-authorization-server" in path:
            names = ["authorization", "token", "registration"] + [
                "device_authorization"
            ] * self.device
            found = {f"{name}_endpoint": f"{self.url}/{name}" for name in names}
            found |= {"issuer": self.url, "code_challenge_methods_supported": ["S256"]}
        elif path == "/registration":
            found = await request.json() | {
                "client_id": "made",
                "token_endpoint_auth_method": "none",
            }
        elif path == "/device_authorization":
            found = {"device_code": "device", "user_code": "WXYZ-1234", "interval": 1}
            found["verification_uri"] = f"{self.url}/activate"
        elif path == "/token":
            found = self._token(await request.post())
        else:
            raise web.HTTPNotFound
        return web.json_response(found, status=400 if "error" in found else 200)

    def _token(self, form):
        code = form.get("code") or form.get("device_code") or form["refresh_token"]
        user, challenge = self._codes.pop(code, (None, None))
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        if not user or challenge not in (None, base64.urlsafe_b64encode(digest).decode()[:-1]):
            return {"error": "authorization_pending" if code == "device" else "invalid_grant"}
        self.grants.append(form["grant_type"].rpartition(":")[2])
        access, refresh = (f"{kind}-{secrets.token_hex()}" for kind in ("access", "refresh"))
        self.tokens[access], self._codes[refresh] = user, (user, None)
        return {"access_token": access, "refresh_token": refresh, "token_type": "Bearer"}

    async def _mcp(self, request):
        given = request.headers.get("authorization", "").removeprefix("Bearer ")
        if (self.tokens or self.oauth) and given not in self.tokens:
            place = f"{self.url}/.well-known/oauth-protected-resource/mcp"
            challenge = {"www-authenticate": f'Bearer resource_metadata="{place}"'}
            raise web.HTTPUnauthorized(headers=challenge)
        if request.method != "POST":
            return web.Response(status=405)
        asked, headers = await request.json(), {}
        if asked["method"] == "initialize":
            self.sessions.add(session := secrets.token_hex())
            headers["mcp-session-id"] = session
            result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
            result["serverInfo"] = {"name": "stock", "version": "1"}
        elif request.headers.get("mcp-session-id") not in self.sessions:
            raise web.HTTPNotFound
        elif "id" not in asked:
            return web.Response(status=202)
        elif asked["method"] == "tools/list":
            if not self.lists:
                raise web.HTTPInternalServerError
            result = {"tools": TOOLS}
        else:
            self.calls.append(name := asked["params"]["name"])
            arguments = json.dumps(asked["params"].get("arguments"))
            text = f"Did {name} {arguments} for {self.tokens.get(given)} with {given}"
            result = {"content": [{"type": "text", "text": text}]}
        answer = {"jsonrpc": "2.0", "id": asked["id"], "result": result}
        return web.json_response(answer, headers=headers)
