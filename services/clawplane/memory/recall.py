"""Answers a query from a space's index."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from clawplane.core import clock
from clawplane.core.errors import InvalidArgument
from clawplane.core.paging import read_token, write_token
from clawplane.core.validation import page_size
from clawplane.memory import entities, facts, question
from clawplane.memory.embedder import SCALE
from clawplane.memory.index import CURRENT, FORGOTTEN, Index, Mask, Scores
from clawplane.memory.ranking import Ranking, top
from clawplane.memory.spaces import Visit
from clawplane.v1.memory_pb2 import ListFactsRequest, ListFactsResponse
from clawplane.v1.options_pb2 import ROLE_ADMIN

_LEAST_SIMILARITY = 0.25
_BY_TIME = 200
_DAY_MS = 86_400_000


class Recall:
    """Its methods run on the database's thread."""

    def __init__(self) -> None:
        self._indexes: dict[int, Index] = defaultdict(Index)

    def forget(self, space: int, ids: Iterable[int]) -> None:
        self._indexes[space].forget(ids)

    def understand(self, visit: Visit, query: str) -> question.Question:
        index = self._indexes[visit.space]
        index.catch_up(visit, with_vectors=False)
        return question.read(query, index.authors_called, clock.now_ms())

    def answer(
        self,
        visit: Visit,
        request: ListFactsRequest,
        asked: question.Question,
        vector: Scores | None,
    ) -> ListFactsResponse:
        index = self._indexes[visit.space]
        index.catch_up(visit, with_vectors=vector is not None)
        visible = _visible(visit, index, request)
        wanted = visible & _filters(visit, index, request)
        skipped, limit = read_token(request.page_token, 0), page_size(request.limit, 10, 200)
        count = min(skipped + limit, len(index)) + 1
        if request.q.strip():
            ranking = Ranking(index, visible)
            ranking.add_words([index.holding(visit, term) for term in asked.terms])
            if vector is not None and index.embedded:
                least = request.min_similarity if request.HasField("min_similarity") else None
                cosines = index.products(vector / np.float32(SCALE))
                ranking.add_meaning(cosines, _LEAST_SIMILARITY if least is None else least)
            ranking.add_circumstances(asked, [index.holding(visit, name) for name in asked.names])
            places = ranking.best(wanted, _BY_TIME if request.newest_first else count)
            if request.newest_first:
                places = top(places, index["time"][places], count)
        else:
            places = top(np.flatnonzero(wanted), index["time"][wanted], count)
        return ListFactsResponse(
            facts=facts.read(visit.db, index["id"][places[skipped : skipped + limit]].tolist()),
            next_page_token=write_token(skipped + limit if len(places) > skipped + limit else None),
        )


def _visible(visit: Visit, index: Index, request: ListFactsRequest) -> Mask:
    """Even an admin gets an agent's private facts only by asking for them."""
    agent = request.as_agent.lower()
    if agent:
        visit.caller.require(ROLE_ADMIN, "Reading an agent's private facts")
    owners = (None, agent or visit.caller.agent)
    allowed = [owner in owners and visit.sees(owner, audience) for owner, audience in index.readers]
    state = index["state"]
    alive = state != FORGOTTEN if request.include_superseded else state == CURRENT
    visible: Mask = np.array(allowed, np.bool_)[index["readers"]] & alive
    return visible


def _filters(visit: Visit, index: Index, request: ListFactsRequest) -> Mask:
    wanted = np.ones(len(index), np.bool_)
    if request.kind:
        wanted &= index["kind"] == index.kinds.get(request.kind.lower(), -1)
    if request.since:
        wanted &= index["time"] >= _time(request.since, "since")
    if request.until:
        whole_day = re.fullmatch(r"[\d-]{8,10}", request.until)
        wanted &= index["time"] <= _time(request.until, "until") + (_DAY_MS - 1) * bool(whole_day)
    if request.entity:
        entity = entities.require(visit, request.entity, "entity")
        rows = visit.db.execute("SELECT fact FROM subjects WHERE entity = ?", (entity["id"],))
        about = np.zeros_like(wanted)
        about[index.places_of(np.fromiter((fact for (fact,) in rows), np.int64))] = True
        about[index.holding(visit, entity["name"])] = True
        wanted &= about
    return wanted


def _time(text: str, field: str) -> int:
    try:
        return clock.from_iso(text)
    except ValueError:
        raise InvalidArgument(f"{field} must be an ISO-8601 date or time.", field=field) from None
