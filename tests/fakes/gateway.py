"""A fake OpenClaw gateway: its socket and handshake. `FakeAgents` does the talking.

test_gateway.py checks it against the recorded traces, and tests/system runs the same scenarios on
it and on real gateways.
"""

import base64
import contextlib
import hashlib
import json
import tempfile
import time
import uuid
from collections import defaultdict
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from websockets.asyncio.server import broadcast, serve
from websockets.exceptions import ConnectionClosed

from tests.fakes.agents import FakeAgents, now_ms
from tests.fakes.management import FakeManagement
from tests.fakes.refusal import Refusal
from tests.waiting import fakes_host, free_port


class FakeGateway:
    def __init__(self, protocol=4, auth="token", remote=False):
        """A `remote` gateway makes devices pair."""
        self.protocol = protocol
        self.token = f"fake-gateway-secret-{uuid.uuid4().hex}"
        self.host, self.port = fakes_host(), free_port()
        self.url = f"ws://{self.host}:{self.port}"
        self._folder = tempfile.TemporaryDirectory()
        self._seqs = {}
        self.home = Path(self._folder.name).resolve()
        self.management = FakeManagement(protocol, self.emit, self.home)
        self.agents = FakeAgents(protocol, self.emit, self.management)
        # By method: functions that are each called once, just before a call. One may refuse it.
        self.before = defaultdict(list)
        self.requests = []
        self.granted_scopes = None  # None grants what is asked
        self.max_payload = 25 * 2**20
        self._auth = auth
        self._remote = remote
        self._pairing = {}  # request id -> device id
        self._device_tokens = {}
        self._subscribed = set()

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop(crash=True)
        self._folder.cleanup()

    async def start(self):
        self._booted_at = time.monotonic()
        self._server = await serve(self._handle, self.host, self.port, max_size=None)

    async def stop(self, crash=False):
        await self.agents.forget_runs()
        if crash:
            self.drop_connections()
        else:
            self.emit("shutdown", {"reason": "gateway stopping"})
        self._server.close()
        await self._server.wait_closed()
        await self.agents.forget_runs()  # those that began as it was closing

    async def run_command(self, *words):
        assert words[:2] == ("devices", "approve")
        self._device_tokens[self._pairing.pop(words[2])] = f"device-token-{uuid.uuid4().hex}"

    def ran_command(self):
        ran, self.agents.ran_command = self.agents.ran_command, False
        return ran

    def calls(self, method):
        return [request["params"] for request in self.requests if request["method"] == method]

    def emit(self, event, payload):
        for socket in self._seqs:
            if event.startswith("session") and socket not in self._subscribed:
                continue
            frame = {"type": "event", "event": event, "payload": payload}
            targeted = event.startswith("session") or (
                event == "agent" and payload.get("stream") == "tool"
            )
            if self.protocol == 4 or not targeted:
                self._seqs[socket] += 1
                frame["seq"] = self._seqs[socket]
            broadcast([socket], json.dumps(frame))

    def drop_connections(self):
        for socket in self._server.connections:
            socket.transport.abort()

    def send_raw(self, data):
        broadcast(self._seqs, data)

    @contextlib.contextmanager
    def dropping_events(self):
        """As for a slow consumer: events are skipped, and the sequence shows it."""
        seqs, self._seqs = self._seqs, {}
        yield
        self._seqs = {socket: seq + 10 for socket, seq in seqs.items()}

    async def _handle(self, socket):
        challenge = {"nonce": str(uuid.uuid4()), "ts": now_ms()}
        try:
            opening = {"type": "event", "event": "connect.challenge", "payload": challenge}
            await socket.send(json.dumps(opening))
            async for data in socket:
                request = json.loads(data)
                self.requests.append(request)
                method, params = request["method"], request["params"]
                try:
                    if self.before[method]:
                        self.before[method].pop(0)()
                    if method == "connect":
                        answer = {"ok": True, "payload": self._connect(params, challenge)}
                        self._seqs[socket] = 0
                    elif method == "sessions.subscribe":
                        self._subscribed.add(socket)
                        answer = {"ok": True, "payload": {"subscribed": True}}
                    elif (payload := self.agents.call(method, params)) is not None:
                        answer = {"ok": True, "payload": payload}
                    else:
                        continue
                except Refusal as refusal:
                    answer = {"ok": False, "error": refusal.error}
                await socket.send(json.dumps({"type": "res", "id": request["id"], **answer}))
                if method == "connect" and not answer["ok"]:
                    await socket.close(1008)
        except ConnectionClosed:
            pass
        finally:
            self._seqs.pop(socket, None)

    def _connect(self, params, challenge):
        if not params["minProtocol"] <= self.protocol <= params["maxProtocol"]:
            raise Refusal("protocol mismatch", expectedProtocol=self.protocol)
        auth, device = params["auth"], params.get("device")
        if device:
            _verify(params, challenge)
        issued = self._device_tokens.get(device and device["id"])
        if auth.get(self._auth) != self.token and not (
            issued and auth.get("deviceToken") == issued
        ):
            problem = "MISMATCH" if auth else "MISSING"
            raise Refusal("unauthorized", code=f"AUTH_{self._auth.upper()}_{problem}")
        if self._remote and not issued:
            request_id = str(uuid.uuid5(uuid.NAMESPACE_OID, device["id"]))
            self._pairing[request_id] = device["id"]
            raise Refusal(
                "pairing required", "NOT_PAIRED", code="PAIRING_REQUIRED", requestId=request_id
            )
        scopes = params["scopes"] if self.granted_scopes is None else self.granted_scopes
        granted = {"role": "operator", "scopes": scopes} | (
            {"deviceToken": issued} if issued else {}
        )
        return {
            "type": "hello-ok",
            "protocol": self.protocol,
            "snapshot": {
                "uptimeMs": int((time.monotonic() - self._booted_at) * 1000),
                "stateDir": str(self.management.state_dir),
            },
            "auth": granted,
            "policy": {"maxPayload": self.max_payload, "tickIntervalMs": 30000},
        }


def _verify(params, challenge):
    def decode(text):
        return base64.urlsafe_b64decode(text + "==")

    device, client, auth = params["device"], params["client"], params["auth"]
    assert device["id"] == hashlib.sha256(decode(device["publicKey"])).hexdigest()
    signed = [
        *("v3", device["id"], client["id"], client["mode"], params["role"]),
        *(",".join(params["scopes"]), str(challenge["ts"])),
        *(auth.get("token") or auth.get("deviceToken", ""), challenge["nonce"]),
        *(client["platform"], ""),
    ]
    key = Ed25519PublicKey.from_public_bytes(decode(device["publicKey"]))
    key.verify(decode(device["signature"]), "|".join(signed).encode())
