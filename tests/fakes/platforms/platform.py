"""What the fake chat platforms share: a transcript, rate limits, redelivery and faults.

They follow each platform's documentation and client libraries. None was recorded from the real one.
"""

import asyncio
import contextlib
import hmac
import itertools
import json
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web

from tests.waiting import free_port, until

# Tests share real runtimes, which remember the keys that are made from these.
_ids = itertools.count(100)


@dataclass
class Message:
    id: str
    chat: str
    thread: str
    # As it was sent, and as a person sees it.
    markup: str
    text: str
    buttons: dict = field(default_factory=dict)
    file: tuple | None = None
    edits: int = 0


class Refuse(Exception):
    """The platform's own error. A test fails on one that it has not asked for."""


def sign(secret, data):
    return hmac.new(secret.encode(), data, "sha256").hexdigest()


def units(text):
    return len(text.encode("utf-16-le")) // 2


class FakePlatform:
    edits = True
    # Two people who may talk, of whom the first may approve, and one who may not.
    ann, bo, stranger = "1001", "1002", "1003"

    def __init__(self, mode, unit=1):
        self.mode, self.unit = mode, unit
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.plane_url = ""
        self.messages, self.whispers, self.violations = [], [], []
        self.files, self.typing = {}, 0
        # Each of these is awaited, in place of taking the next message: see `fault`.
        self.faults = deque()
        self.downloads = asyncio.Event()
        self.downloads.set()
        self.ids = _ids
        self._calls, self._barred = defaultdict(deque), {}

    async def __aenter__(self):
        self.http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop()
        await self.http.close()

    async def start(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()

    async def stop(self):
        await self._runner.cleanup()

    @property
    def connection(self):
        return f"desk-{self.name}"

    def toml(self, runtime="openclaw/main", **more):
        config = {"apiUrl": self.url, "allowFrom": [self.ann, self.bo], "approvers": [self.ann]}
        lines = (
            f"config.{k} = {json.dumps(v)}\n" for k, v in (config | self.config() | more).items()
        )
        start = f'[agents.desk]\nruntime = "{runtime}"\n[[agents.desk.connections]]\n'
        return f'{start}type = "{self.name}"\n{"".join(lines)}'

    def chat_of(self, user):
        return user

    def target(self, user):
        return f"{self.name}:{self.connection}:{self.chat_of(user)}"

    def seen_by(self, user):
        return [message for message in self.messages if message.chat == self.chat_of(user)]

    def texts(self, user):
        return [message.text for message in self.seen_by(user)]

    async def shows(self, words, user=None):
        """Waits for a message that holds the words, and is no draft."""

        def probe():
            found = (m for m in (self.seen_by(user) if user else self.messages) if words in m.text)
            return next((m for m in found if not m.text.endswith(" …")), None)

        return await until(probe)

    async def say(self, text, user=None, **more):
        event = self.event(text, user or self.ann, **more)
        await self.deliver(event)
        return event

    async def click(self, message, label, user=None):
        await self.deliver(self.click_event(message, message.buttons[label], user or self.ann))

    async def deliver(self, event):
        """Returns once it is acknowledged, and sends it again until then."""

        async def probe():
            with contextlib.suppress(aiohttp.ClientError):
                return (await self.post_webhook(event))[0] == 200

        await until(probe)

    async def post_webhook(self, event, forged=False):
        body, headers = self.webhook(event, "wrong" if forged else None)
        url = f"{self.plane_url}/api/v1/webhooks/{self.connection}"
        async with self.http.post(url, data=body, headers=headers) as response:
            return response.status, await response.text()

    def fault(self, kind):
        """Befalls the next message. Returns an event that is set once it has.

        `slow` is a 429, `drop` takes the message and hangs up, `hang` takes it and never answers,
        `stall` neither takes it nor answers, `502` takes it and answers so, `refuse` is for good,
        and `pass` is no fault. Until then drafts are refused, as a slow machine makes more of them.
        """
        self.faults.append((kind, happened := asyncio.Event()))
        return happened

    async def take(self, request, message, limits):
        """Adds a message. Returns how long to wait instead, if that is the answer."""
        if self.faults and message.text.endswith(" …"):
            raise Refuse("blocked")
        kind, happened = self.faults.popleft() if self.faults else ("pass", asyncio.Event())
        happened.set()
        if kind == "refuse":
            raise Refuse("blocked")
        if wait := self.limit(message.chat, limits, kind == "slow"):
            return wait
        if kind != "stall":
            self.messages.append(message)
        if kind == "502":
            raise web.HTTPBadGateway
        if kind == "drop":
            request.transport.abort()
        if kind in ("drop", "hang", "stall"):
            await asyncio.Future()
        return 0

    def limit(self, chat, limits, forced=False):
        """Each limit is a key, a count and its seconds."""
        now = time.monotonic()
        if now < self._barred.get(chat, 0):
            self.violations.append("it did not wait as it was told to")
        for key, count, seconds in limits:
            calls = self._calls[key]
            while calls and calls[0] < now - seconds * self.unit * 0.95:
                calls.popleft()
            if len(calls) >= count:
                self.violations.append(f"over {count} calls in {seconds} s for {key}")
                forced = True
        if forced:
            self._barred[chat] = now + self.says_wait
            return 1
        for key, *_ in limits:
            self._calls[key].append(now)
        return 0

    def require(self, condition, error):
        if not condition:
            self.violations.append(error)
            raise Refuse(error)

    def find(self, chat, id_):
        for message in self.messages:
            if (message.chat, message.id) == (str(chat), str(id_)):
                return message
        raise Refuse("message_not_found")

    async def file_response(self, id_):
        await self.downloads.wait()
        return web.Response(body=self.files[id_])

    async def _handle(self, request):
        try:
            return await self.answer(request, request.match_info["path"])
        except Refuse as error:
            return self.refusal(str(error))


async def fields_of(request):
    if request.content_type == "application/json":
        return await request.json()
    form = await request.post()
    return {k: v if isinstance(v, str) else (v.filename, v.file.read()) for k, v in form.items()}
