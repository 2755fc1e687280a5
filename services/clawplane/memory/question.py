"""What a query asks for: its words, whom it names, and which days. No I/O.

Words work in any script. Stop words, dates in words and "when" are English.
"""

import calendar
import re
import unicodedata
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from itertools import groupby, pairwise
from typing import NamedTuple

from clawplane.core.words import UNSPACED, words_of

MAX_LENGTH = 2000
# A fact's traits. It asks something, so the next fact is its answer; or it says when.
ASKS, TIMED = 1, 2

_MOST_TERMS = 32
_STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be been before being both but by can could
    did do does doing during each for from had has have having he her here him his how i if in into
    is it its just may me might must my no not of on or other our over own s same shall she should
    so some such t than that the their them there these they this those to too very was we were
    what when where which who whom whose why will with would you your""".split()  # noqa: SIM905
)
_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
_MONTHS = "|".join(_MONTH_NAMES)
_DAY = r"([0-9]{1,2})(?:st|nd|rd|th)?\b"
_DATE = re.compile(rf"(?:\b{_DAY} (?:of )?)?\b({_MONTHS})\b(?: {_DAY})?", re.I | re.A)
_ISO_DATE = re.compile(r"\b((?:19|20)[0-9]{2})-([0-9]{2})(?:-([0-9]{2}))?\b")
_YEAR = re.compile(r"\b(?:19|20)[0-9]{2}\b")
# How many days ago each began and ended.
_RECENT = {
    "today": (0, 0),
    "yesterday": (1, 1),
    "this week": (7, 0),
    "last week": (14, 1),
    "this month": (31, 0),
    "last month": (61, 1),
}
_RECENTLY = re.compile(rf"\b({'|'.join(_RECENT)})\b", re.I)
_WHEN = re.compile(r"\W*(when|how long|(in |on )?(what|which) (year|month|day|date|time))\b", re.I)
_TIME_WORDS = re.compile(
    r"\b(yesterday|tonight|tomorrow|ago|last|next|recently|since|weekend|weeks?|months?|years?"
    rf"|[a-z]{{2,6}}day|{_MONTHS}|[0-9]{{4}})\b",
    re.I,
)


class Question(NamedTuple):
    # Without the names of its authors, which every fact of theirs would fit.
    text: str
    terms: list[str]
    names: list[str]
    authors: set[int]
    # Ranges of days since 1970, with both ends.
    periods: list[tuple[int, int]]
    asks_when: bool


def traits_of(content: str) -> int:
    asks = any(mark in content for mark in "?\uff1f\u061f")
    return ASKS * asks | TIMED * bool(_TIME_WORDS.search(content))


def read(query: str, authors_called: Callable[[str], set[int]], now_ms: int) -> Question:
    query = query[:MAX_LENGTH]
    terms = terms_of(query)
    called = {term: authors for term in terms if (authors := authors_called(term))}
    # A name in lower case may be meant as the word that it also is.
    names = [n for n in called if not re.search(rf"\b{re.escape(n)}\b", query)] * (
        len(called) < len(terms)
    )
    text, terms = query, [term for term in terms if term not in names]
    for name in names:
        text = re.sub(rf"(?i)\b{re.escape(name)}(['\u2019]s)?\b", "", text)
    today = datetime.fromtimestamp(now_ms // 1000, UTC).date()
    return Question(
        text,
        terms,
        list(called),
        set().union(*called.values()),
        [(_number(start), _number(end)) for start, end in _periods(query, today)],
        bool(_WHEN.match(query)),
    )


def terms_of(text: str) -> list[str]:
    """Where a script has no spaces, each two characters that follow one another are a term."""
    spaced = words_of(text[:MAX_LENGTH]).lower()
    words = ["".join(run) for inside, run in groupby(spaced, _is_in_a_word) if inside]
    terms: list[str] = []
    for unspaced, run in groupby(words, lambda word: bool(UNSPACED.match(word))):
        some = list(run)
        terms += map(" ".join, pairwise(some)) if unspaced and len(some) > 1 else some
    telling = [term for term in terms if term not in _STOP_WORDS]
    return list(dict.fromkeys(telling or terms))[:_MOST_TERMS]


def _is_in_a_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


def _periods(query: str, today: date) -> list[tuple[date, date]]:
    year = int(found[0]) if (found := _YEAR.search(query)) else 0
    # "May" and "March" are verbs too, so a month needs a capital or a number.
    named = (
        m for m in _DATE.finditer(query) if year or m[1] or m[3] or (m.start() and m[2].istitle())
    )
    if found := _ISO_DATE.search(query):
        month, day = int(found[2]), int(found[3] or 0)
    elif found := next(named, None):
        month, day = _MONTH_NAMES.index(found[2].lower()) + 1, int(found[1] or found[3] or 0)
    elif year:
        return [(date(year, 1, 1), date(year, 12, 31))]
    else:
        spans = (_RECENT.get(words.lower()) for words in _RECENTLY.findall(query))
        return [(today - timedelta(s[0]), today - timedelta(s[1])) for s in spans if s]
    years = [year] if year else range(today.year - 10, today.year + 1)
    lengths = {each: calendar.monthrange(each, month)[1] for each in years if 1 <= month <= 12}
    return [
        (date(each, month, day or 1), date(each, month, day or last))
        for each, last in lengths.items()
        if day <= last
    ]


def _number(day: date) -> int:
    return (day - date(1970, 1, 1)).days
