"""Anthropic's Messages API."""

from typing import Any

import msgspec

from clawplane.adapter.direct.engine import Catalog, Model, Place
from clawplane.adapter.direct.engines import attached
from clawplane.adapter.direct.engines.messages import Message
from clawplane.adapter.direct.engines.model_loop import ModelLoop, Prompt, catalog_of, require_key
from clawplane.adapter.direct.engines.web import Web
from clawplane.adapter.direct.turn import File, Turn
from clawplane.adapter.direct.voice import Voice
from clawplane.adapter.profile import Profile
from clawplane.core.openclaw import Count, Json

# For a model that does not say.
_USUAL_OUTPUT = 8192
_BUDGETS = {"minimal": 1024, "low": 2048, "medium": 8192, "high": 16384, "xhigh": 32768}


class _Listed(msgspec.Struct):
    id: str
    display_name: str | None = None
    max_input_tokens: Count | None = None
    max_tokens: Count | None = None
    capabilities: Any = None


class _Listing(msgspec.Struct):
    data: list[_Listed]


class Anthropic(ModelLoop):
    path = "/messages"
    shown_types = (*attached.IMAGES, "application/pdf")
    probe_every_seconds = 300

    def __init__(self, place: Place) -> None:
        super().__init__(place, headers_for(place.profile))

    async def probe(self) -> Catalog:
        return catalog_of(self.profile, await list_models(self.web, self.profile))

    def model(self, turn: Turn) -> Model:
        """A name with no date stands for the dated model of that name."""
        models, name = turn.agents.catalog.models, turn.model
        dated = (model for id_, model in models.items() if id_[:-9] == name and id_[-8:].isdigit())
        return (models.get(name) or next(dated, Model("")))._replace(id=name)

    def request(self, turn: Turn, prompt: Prompt) -> Json:
        model = prompt.model
        # The history takes up to three quarters of the context.
        most = min(model.output or _USUAL_OUTPUT, model.context // 4 or _USUAL_OUTPUT)
        body = {"model": model.id, "max_tokens": most, "messages": prompt.messages, "stream": True}
        if len(prompt.messages) > 1:  # caching costs extra, and pays only if there is a next time
            body["cache_control"] = {"type": "ephemeral"}
        if instructions := turn.agent.instructions:
            body["system"] = instructions
        if prompt.tools:
            body["tools"] = [
                {
                    "name": t["name"],
                    "description": t["description"],
                    "input_schema": t["parameters"],
                }
                for t in prompt.tools
            ]
        return body | _thinking(turn.session.thinking_level, model, most)

    def block_for(self, file: File) -> Json:
        source = {"type": "base64", "media_type": file.mime_type, "data": attached.encoded(file)}
        return {
            "type": "image" if file.mime_type in attached.IMAGES else "document",
            "source": source,
        }

    def reply(self, voice: Voice) -> Message:
        return Message(voice)


def headers_for(profile: Profile) -> dict[str, str]:
    """The key also goes as a Bearer token. Servers that copy the API read one or the other."""
    return {"anthropic-version": "2026-10-21", "x-api-key": profile.token}


async def list_models(web: Web, profile: Profile) -> dict[str, Model]:
    """It also proves the key. A server that copies the API may have no list."""
    require_key(profile)
    listing = await web.look_as(f"{web.api}/models?limit=1000", _Listing)
    return {entry.id: _model(entry) for entry in (listing.data if listing else ())}


def _model(entry: _Listed) -> Model:
    ways = (
        *((way, ("thinking", "types", way)) for way in ("adaptive", "enabled", "disabled")),
        *((way, ("effort", way)) for way in ("xhigh", "max")),
    )
    thinking = tuple(way for way, path in ways if _is_supported(entry.capabilities, path))
    return Model(
        entry.id,
        entry.display_name or "",
        entry.max_input_tokens or 0,
        entry.max_tokens or 0,
        () if thinking == ("disabled",) else thinking,
    )


def _is_supported(table: Any, path: tuple[str, ...]) -> bool:
    for key in (*path, "supported"):
        table = table.get(key) if isinstance(table, dict) else None
    return table is True


def _thinking(level: str | None, model: Model, most: int) -> Json:
    """With no level, the model does as it does by default."""
    if level is None:
        return {}
    if level == "off" and "disabled" in model.thinking:
        return {"thinking": {"type": "disabled"}}
    if "adaptive" in model.thinking:
        known = level in ("medium", "high", *model.thinking)
        effort = level if known else "high" if level in ("xhigh", "max") else "low"
        thinking = {"type": "adaptive", "display": "summarized"}
        return {"thinking": thinking, "output_config": {"effort": effort}}
    budget = min(_BUDGETS.get(level, most), most // 2)
    if level == "off" or budget < _BUDGETS["minimal"]:
        return {}
    return {"thinking": {"type": "enabled", "budget_tokens": budget}}
