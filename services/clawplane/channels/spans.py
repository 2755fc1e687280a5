"""Text with styles, and its splitting into messages. No I/O.

Styles do not nest: each span has all of its own. So any stretch of spans is well-formed alone.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

Style = Literal["bold", "italic", "strike", "code", "pre"]

_MARKS = {"bold": "*", "italic": "_", "strike": "~", "code": "`"}
_MENTION = re.compile(r"(https?://\S+)|(?<!\w)@(?!\W)")  # the name may be in the next span


class Span(NamedTuple):
    text: str
    styles: tuple[Style, ...] = ()
    href: str = ""

    @property
    def is_code(self) -> bool:
        return "code" in self.styles or "pre" in self.styles

    @property
    def quiet(self) -> str:
        """Its text, in which no `@name` is a mention."""
        return self.text if self.is_code else _MENTION.sub(lambda m: m[1] or "@\u2060", self.text)


def split(spans: Sequence[Span], render: Callable[[Span], str], limit: int) -> Iterator[str]:
    """Yields messages of at most `limit` UTF-16 units, markup included."""
    text = "".join(span.text for span in spans)
    starts = [0, *accumulate(len(span.text) for span in spans)]

    def rendered(start: int, end: int) -> str:
        first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1)
        pieces = (
            spans[n]._replace(text=text[max(start, starts[n]) : min(end, starts[n + 1])])
            for n in range(first, last)
        )
        return "".join(render(piece) for piece in pieces if piece.text).strip("\n")

    start = 0
    while start < len(text):
        end, after = _break(text, start, start + limit)
        while (size := len((message := rendered(start, end)).encode("utf-16-le")) // 2) > limit:
            end, after = _break(text, start, start + max(1, (end - start) * limit // size))
        if text[start:end].strip():
            yield message
        start = after


def marked(span: Span, escape: Callable[[str], str], link: Callable[[str, str], str]) -> str:
    """In the marks that Slack and WhatsApp share. They must touch the words, on every line."""
    text = escape(span.quiet)
    if "pre" in span.styles:
        return "```\n{}\n```".format(re.sub("`(?=`)", "`\u200b", text))
    marks = "".join(_MARKS[style] for style in span.styles if _MARKS[style] not in text)

    def mark(words: re.Match[str]) -> str:
        return marks + (link(words[0], span.href) if span.href else words[0]) + marks[::-1]

    return re.sub(r"\S(?:.*\S)?", mark, text) if marks or span.href else text


def _break(text: str, start: int, end: int) -> tuple[int, int]:
    """Where a message ends and the next begins: at the largest gap in its second half."""
    if end >= len(text):
        return len(text), len(text)
    for gap in ("\n\n", "\n", " "):
        if (place := text.rfind(gap, (start + end) // 2 + 1, end + len(gap))) > start:
            return place, place + len(gap)
    return end, end
