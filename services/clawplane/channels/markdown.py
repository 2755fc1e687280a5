"""Reads a model's Markdown as spans. HTML in it stays text. No I/O."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.token import Token

from clawplane.channels.spans import Span, Style

# The parser drops whatever lies deeper than it goes.
_DEPTH = 20
_PARSER = MarkdownIt("js-default", {"html": False, "maxNesting": _DEPTH + 4})
_PARSER.disable("reference")  # it would drop a list of sources that nothing refers to
_STYLES: dict[str, Style] = {"strong": "bold", "em": "italic", "s": "strike"}
_SCHEMES = ("http://", "https://", "mailto:")
_LONGEST_LINK = 500
_WIDEST_COLUMN = 40


def read(text: str) -> list[Span]:
    tokens = _parse(text)
    if any(token.level >= _DEPTH for token in tokens):
        return [Span(text)]
    page, rest = _Page(), iter(tokens)
    for token in rest:
        match token.type:
            case "blockquote_open":
                page.margins.append(["> ", "> "])
            case "list_item_open":
                page.margins.append([f"{token.info}. " if token.info else "• ", "    "])
            case "blockquote_close" | "list_item_close":
                if page.margins[-1][0] != page.margins[-1][1]:  # an item with nothing in it
                    page.add([], gap=1)
                page.margins.pop()
            case "paragraph_open" | "heading_open":
                heading = Counter[Style](["bold"] if token.type == "heading_open" else [])
                page.add(list(_inline(next(rest), heading)), gap=1 if token.hidden else 2)
            case "fence" | "code_block":
                page.add([Span(token.content.rstrip("\n"), ("pre",))], gap=1)
            case "table_open":
                page.add([Span(_table(rest), ("pre",))], gap=1)
            case "hr":
                page.add([Span("———")], gap=2)
    return page.spans if any(span.text.strip() for span in page.spans) else [Span(text)]


def _parse(text: str) -> list[Token]:
    """In a table, a `|` in code would end its cell, and what did not fit would be dropped."""
    tokens, lines = _PARSER.parse(text), re.split(r"\r\n?|\n", text)
    rows = [n for t in tokens if t.type == "table_open" and t.map for n in range(*t.map)]
    for n in rows:
        lines[n] = re.sub("`[^`]*`", lambda code: re.sub(r"\\?\|", r"\\|", code[0]), lines[n])
    return _PARSER.parse("\n".join(lines)) if rows else tokens


class _Page:
    def __init__(self) -> None:
        self.spans: list[Span] = []
        # Of each quote and list item that is open: what starts its next line, and any later one.
        self.margins: list[list[str]] = []

    def add(self, block: Sequence[Span], gap: int) -> None:
        is_code = bool(block) and "pre" in block[0].styles
        self.spans.append(Span("\n" * gap * bool(self.spans) + ("" if is_code else self._margin())))
        for span in block:
            self.spans.append(Span(f"\n{self._margin()}") if span.text == "\n" else span)

    def _margin(self) -> str:
        margin = "".join(first for first, _ in self.margins)
        self.margins = [[later, later] for _, later in self.margins]
        return margin


def _inline(inline: Token, depths: Counter[Style]) -> Iterator[Span]:
    href = ""
    for token in inline.children or ():
        styles, (name, _, side) = tuple(+depths), token.type.partition("_")
        if name in _STYLES:
            depths[_STYLES[name]] += token.nesting
        elif name == "link" and side == "open":
            href = str(token.attrs["href"])
        elif name == "link":
            yield from _unlinked(href)
            href = ""
        elif name == "image":
            source = str(token.attrs["src"])
            yield Span(token.content or "Image", styles, source * _is_link(source))
            yield from _unlinked(source)
        elif name.endswith("break"):
            yield Span("\n")
        else:
            yield Span(
                token.content, ("code",) if name == "code" else styles, href * _is_link(href)
            )


def _is_link(href: str) -> bool:
    return href.lower().startswith(_SCHEMES) and len(href) <= _LONGEST_LINK


def _unlinked(href: str) -> list[Span]:
    return [Span(f" ({href})")] if href and not _is_link(href) else []


def _table(tokens: Iterator[Token]) -> str:
    """No platform has tables, so it is set in columns."""
    rows: list[list[str]] = []
    while (token := next(tokens)).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            spans = _inline(token, Counter())
            rows[-1].append("".join(s.text + f" ({s.href})" * bool(s.href) for s in spans))
    widths = [
        min(max(map(len, column)), _WIDEST_COLUMN) for column in zip_longest(*rows, fillvalue="")
    ]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
