"""OpenRouter."""

import time

from clawplane.adapter.direct.engine import Catalog, Model, Place
from clawplane.adapter.direct.engines import completions
from clawplane.adapter.direct.engines.model_loop import ModelLoop, Prompt, catalog_of, require_key
from clawplane.adapter.direct.turn import Turn
from clawplane.adapter.direct.voice import Voice
from clawplane.core.openclaw import Json

# Its list of models is large, and seldom changes.
_LIST_SECONDS = 3600
_EFFORTS = {"off": "none", "max": "xhigh"}


class OpenRouter(ModelLoop):
    path = completions.PATH
    probe_every_seconds = 300

    def __init__(self, place: Place) -> None:
        super().__init__(place, {"x-title": "Clawplane"})
        self._models: dict[str, Model] = {}
        self._listed_at = 0.0

    async def probe(self) -> Catalog:
        require_key(self.profile)
        await self.web.look(f"{self.web.api}/key")  # the list is open to anyone
        if not self._models or time.monotonic() - self._listed_at > _LIST_SECONDS:
            listing = await self.web.look_as(f"{self.web.api}/models", completions.Listing)
            self._models, self._listed_at = listing.models() if listing else {}, time.monotonic()
        return catalog_of(self.profile, self._models)

    def model(self, turn: Turn) -> Model:
        """A suffix such as `:online` names a way of using the model before it."""
        listed = self._models.get(turn.model) or self._models.get(turn.model.partition(":")[0])
        return (listed or Model(""))._replace(id=turn.model)

    def request(self, turn: Turn, prompt: Prompt) -> Json:
        body = completions.request(prompt, turn.agent.instructions)
        if level := turn.session.thinking_level:
            body["reasoning"] = {"effort": _EFFORTS.get(level, level)}
        return body

    def reply(self, voice: Voice) -> completions.Completion:
        return completions.Completion(voice, strict=True)
