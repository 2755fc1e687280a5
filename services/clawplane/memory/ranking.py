"""Scores every fact of a space for a question.

Each weight is about how much its evidence adds to the logarithm of a fact's odds of being wanted.
They were fitted on five conversations of LoCoMo, and then rounded: see docs/performance.md.
"""

import math
from collections.abc import Sequence

import numpy as np

from clawplane.memory.index import Index, Mask, Places, Scores
from clawplane.memory.question import ASKS, TIMED, Question

# A word counts this much for the fact that holds it, and for those one and two places on or back.
_OWN, _NEXT, _PREVIOUS, _SECOND_NEXT, _SECOND_PREVIOUS = 1.0, 0.7, 0.5, 0.5, 0.3
_WORDS = 3.6
_MEANING, _MEANING_ASKED, _MEANING_TWO_BACK, _MEANING_OF_EPISODE = 0.45, 0.3, 0.1, 0.45
_AUTHOR, _PERIOD, _SAYS_WHEN, _ONLY_ASKS = 2.3, 1.5, 2.3, -0.4
# People tell of a day for about a week after it, and seldom before.
_DAYS_BEFORE, _DAYS_AFTER = 2, 7
_DAY_MS = 86_400_000


class Ranking:
    """Only the `visible` facts count, even as neighbours, so no score tells of a hidden one."""

    def __init__(self, index: Index, visible: Mask) -> None:
        self._index = index
        self._visible = visible
        self._count = int(visible.sum())
        # Each has one more place, which is where -1 leads.
        self.scores = np.zeros(len(index) + 1, np.float32)
        # There is some reason to show it, besides its being the least bad.
        self.relevant = np.zeros(len(index) + 1, np.bool_)

    def add_words(self, holders: Sequence[Places]) -> None:
        """Takes the places that hold each term. A term counts once for a fact, at its nearest."""
        before, after = (np.append(self._index[name], -1) for name in ("before", "after"))
        total, weights = np.zeros_like(self.scores), []
        for places in holders:
            if not len(places := places[self._visible[places]]):
                continue
            weights.append(math.log(1 + (self._count - len(places) + 0.5) / (len(places) + 0.5)))
            near, earlier, later = np.zeros_like(total), before[places], after[places]
            near[before[earlier]] = _SECOND_PREVIOUS
            near[after[later]] = _SECOND_NEXT
            near[earlier] = _PREVIOUS
            near[later] = _NEXT
            near[places] = _OWN
            total += near * weights[-1]
        self.relevant |= total > 0
        self.scores += total * (_WORDS / (math.hypot(*weights) or 1))

    def add_meaning(self, cosines: Scores, least: float) -> None:
        """A fact that has no vector yet counts as an average one."""
        index, known = self._index, self._visible[: len(cosines)]
        if not known.any():
            return
        seen, fit = cosines[known], np.zeros_like(self.scores)
        fit[: len(cosines)] = (cosines - seen.mean()) / max(seen.std(), 0.05) * known
        close = np.zeros_like(self.relevant)
        close[: len(cosines)] = (cosines >= least) & known
        before, episodes = np.append(index["before"], -1), index["episode"]
        asks = np.append(index["traits"] & ASKS, 0).astype(np.bool_)
        best = np.zeros_like(fit)
        np.maximum.at(best, episodes, fit[:-1])
        self.scores += _MEANING * fit + _MEANING_ASKED * (fit * asks)[before]
        self.scores += _MEANING_TWO_BACK * fit[before[before]]
        self.scores[:-1] += _MEANING_OF_EPISODE * best[episodes]
        self.relevant |= close | (close & asks)[before]

    def add_circumstances(self, question: Question, naming: Sequence[Places]) -> None:
        """Takes the places that hold each of the authors' names."""
        index, scores = self._index, self.scores[:-1]
        scores += _ONLY_ASKS * (index["traits"] & ASKS > 0)
        if question.asks_when:
            scores += _SAYS_WHEN * (index["traits"] & TIMED > 0)
        if question.authors:
            theirs = np.isin(index["author"], list(question.authors))
            # Where they take no part, their name is said of them, and not to them.
            present = np.zeros_like(theirs)
            present[index["episode"][theirs]] = True
            for places in naming:
                theirs[places] |= ~present[index["episode"][places]]
            scores += _AUTHOR * theirs
            self.relevant[:-1] |= theirs
        if question.periods:
            near = _nearness(index["time"] // _DAY_MS, question.periods)
            # A period tells as much as it is rare.
            scores += near * (
                _PERIOD * math.log((self._count + 1) / (near[self._visible].sum() + 1))
            )
            self.relevant[:-1] |= near > 0.5

    def best(self, wanted: Mask, count: int) -> Places:
        """Of equals, the newest first."""
        places = np.flatnonzero(self.relevant[:-1] & wanted)
        return top(places, self.scores[places], count)


def top(places: Places, values: np.ndarray, count: int) -> Places:
    if len(places) > count:
        kept = values >= np.partition(values, -count)[-count]
        places, values = places[kept], values[kept]
    return places[np.argsort(values, kind="stable")[: -count - 1 : -1]]


def _nearness(days: np.ndarray, periods: Sequence[tuple[int, int]]) -> Scores:
    days = days.astype(np.float32)
    away = np.full_like(days, 50)
    for start, end in periods:
        away = np.minimum(
            away, np.maximum((start - days) / _DAYS_BEFORE, (days - end) / _DAYS_AFTER)
        )
    nearness: Scores = np.exp(-np.maximum(away, 0))
    return nearness
