"""The tokens that the facade accepts: the server's own, and a live copy of the named ones."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass, field

from clawplane.core.backoff import stay_connected
from clawplane.core.callers import ADMIN, Caller, digest_of
from clawplane.core.client import Client
from clawplane.core.errors import ServiceUnavailable, Unauthenticated
from clawplane.v1.log_pb2 import WatchTokensRequest, WatchTokensResponse


@dataclass(frozen=True)
class Grant:
    caller: Caller
    digest: str
    _revoked: asyncio.Event = field(default_factory=asyncio.Event)

    def revoke(self) -> None:
        self._revoked.set()

    async def fail_when_revoked(self) -> None:
        await self._revoked.wait()
        raise Unauthenticated("The access token has been revoked.")


class Tokens:
    def __init__(self, admin_token: str) -> None:
        self._admin = Grant(ADMIN, digest_of(admin_token))
        self._by_digest: dict[str, Grant] = {}
        self._by_name: dict[str, Grant] = {}
        self._turn = asyncio.Lock()
        # False while a revocation could go unnoticed.
        self.current = False

    def by_digest(self, digest: str) -> Grant | None:
        """Looking up a hash tells nothing of the token, however long it takes."""
        if digest == self._admin.digest:
            return self._admin
        return self._checked(self._by_digest.get(digest))

    def by_name(self, name: str) -> Grant | None:
        return self._admin if name == ADMIN.name else self._checked(self._by_name.get(name))

    async def follow_forever(self, client: Client) -> None:
        async def follow() -> None:
            try:
                async for _ in client.stream(WatchTokensRequest(), WatchTokensResponse):
                    await self.refresh(client)
                    self.current = True
            finally:
                self.current = False

        await stay_connected(follow)

    async def refresh(self, client: Client) -> None:
        """One at a time, so that an older list never replaces a newer."""
        async with (
            self._turn,
            aclosing(client.stream(WatchTokensRequest(), WatchTokensResponse)) as lists,
        ):
            self.replace(await anext(lists))

    def replace(self, listed: WatchTokensResponse) -> None:
        old = self._by_digest
        self._by_digest = {
            g.digest: old.pop(g.digest, Grant(Caller(g.name, g.role, g.agent), g.digest))
            for g in listed.grants
        }
        self._by_name = {grant.caller.name: grant for grant in self._by_digest.values()}
        for grant in old.values():
            grant.revoke()

    def check_current(self) -> None:
        if not self.current:
            raise ServiceUnavailable("Named tokens cannot be checked while the projection is down.")

    def _checked(self, grant: Grant | None) -> Grant | None:
        return grant if self.current else None
