"""What OpenClaw Studio's UI remembers for each gateway: its focus, and its agents' pictures."""

from typing import Any

import msgspec

from clawplane.adapter.urls import studio_url
from clawplane.core.errors import InvalidArgument, TooLarge

_MAX_BYTES = 2**20
_FILTERS = {
    **{name: name for name in ("all", "running", "approvals")},
    "needs-attention": "all",
    "idle": "approvals",  # from older versions of the UI
}


class Focus(msgspec.Struct, rename="camel"):
    mode: str = "focused"
    selected_agent_id: str | None = None
    filter: str = "all"


class Preferences(msgspec.Struct):
    focused: dict[str, Focus] = {}
    avatars: dict[str, dict[str, str]] = {}

    def merge(self, focused: bytes, avatars: bytes) -> None:
        """Each patch is JSON, by gateway URL. Null deletes, and so does an empty seed."""
        for url, patch in _patches(focused, "focused").items():
            if patch is None:
                self.focused.pop(url, None)
            else:
                _refocus(self.focused.setdefault(url, Focus()), patch)
        for url, patch in _patches(avatars, "avatars").items():
            seeds = {} if patch is None else self.avatars.get(url, {}) | patch
            self.avatars[url] = {
                agent_id.strip(): seed.strip()
                for agent_id, seed in seeds.items()
                if isinstance(seed, str) and seed.strip()
            }
            if not self.avatars[url]:
                del self.avatars[url]
        if len(msgspec.json.encode(self)) > _MAX_BYTES:
            raise TooLarge("The UI's preferences must be at most 1 MiB in all.", field="avatars")


def _patches(data: bytes, field: str) -> dict[str, dict[str, Any] | None]:
    try:
        patches = msgspec.json.decode(data or b"{}", type=dict[str, dict[str, Any] | None])
    except msgspec.ValidationError:
        raise InvalidArgument(
            f"{field} must hold an object for each gateway URL.", field=field
        ) from None
    return {studio_url(url): patch for url, patch in patches.items() if url.strip()}


def _refocus(focus: Focus, patch: dict[str, Any]) -> None:
    if "selectedAgentId" in patch and isinstance(selected := patch["selectedAgentId"] or "", str):
        focus.selected_agent_id = selected.strip() or None
    focus.filter = _FILTERS.get(str(patch.get("filter")).strip(), focus.filter)
