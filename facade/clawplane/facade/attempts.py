"""Limits guessing at tokens, without letting a guesser lock anyone else out."""

from clawplane.core.errors import TooManyAttempts

_MOST_FAILURES = 20
_WINDOW_SECONDS = 60
_MOST_ADDRESSES = 10_000
# A token this long is not found by guessing, so it is always looked at. All of ours are longer.
_UNGUESSABLE = 24


class Attempts:
    def __init__(self) -> None:
        self._window = 0
        self._failures: dict[str, int] = {}

    def before(self, address: str, token: str, now: float) -> None:
        if len(token) < _UNGUESSABLE:
            self._check(address, now)

    def failed(self, address: str, now: float) -> None:
        self._check(address, now)
        key = self._key(address)
        self._failures[key] = self._failures.get(key, 0) + 1

    def _check(self, address: str, now: float) -> None:
        if (window := int(now // _WINDOW_SECONDS)) != self._window:
            self._window, self._failures = window, {}
        if self._failures.get(self._key(address), 0) >= _MOST_FAILURES:
            raise TooManyAttempts(
                "Too many wrong tokens from this address.", remedy="Wait a minute."
            )

    def _key(self, address: str) -> str:
        """Past the bound, newcomers share one count."""
        return address if address in self._failures or len(self._failures) < _MOST_ADDRESSES else ""
