import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clawplane.channels import markdown
from clawplane.channels.platforms.slack import Slack
from clawplane.channels.platforms.telegram import Telegram
from clawplane.channels.platforms.whatsapp import WhatsApp
from clawplane.channels.spans import split

PIECES = [
    *"*_`~[]()<>&|#-\\ \n😀@",
    "**",
    "```\n",
    "\n\n",
    "1. ",
    "> ",
    "](https://a.example/?a&b)",
    "<!here>",
    "word",
]


def render(platform, text, limit=4000):
    return list(split(markdown.read(text), lambda span: platform.render(None, span), limit))


@pytest.mark.parametrize(
    ("text", "slack", "telegram", "whatsapp"),
    [
        (
            "# Plan\n**a** _b_ ~~c~~ `d<`",
            "*Plan*\n\n*a* _b_ ~c~ `d&lt;`",
            "<b>Plan</b>\n\n<b>a</b> <i>b</i> <s>c</s> <code>d&lt;</code>",
            "*Plan*\n\n*a* _b_ ~c~ `d<`",
        ),
        (
            "[x](https://a.example/?a&b|c)",
            "<https://a.example/?a&amp;b%7Cc|x>",
            '<a href="https://a.example/?a&amp;b%7Cc">x</a>',
            "x (https://a.example/?a&b%7Cc)",
        ),
        (
            "3. a\n   - b\n4.\n> c",
            "3. a\n    • b\n4. \n\n&gt; c",
            "3. a\n    • b\n4. \n\n&gt; c",
            "3. a\n    • b\n4. \n\n> c",
        ),
        (
            "|a|bb|\n|-|-|\n|ccc|d|",
            "```\na    bb\nccc  d\n```",
            "<pre>a    bb\nccc  d</pre>",
            "```\na    bb\nccc  d\n```",
        ),
        ("[x](/local) a@b.example", *["x (/local) a@b.example"] * 3),
    ],
)
def test_each_platform_gets_its_own_markup(text, slack, telegram, whatsapp):
    assert [render(p, text) for p in (Slack, Telegram, WhatsApp)] == [
        [slack],
        [telegram],
        [whatsapp],
    ]


def test_a_message_ends_at_the_largest_gap_that_it_can():
    assert render(WhatsApp, "one two three\n\nfour\nfive six seven eight", 22) == [
        "one two three",
        "four\nfive six seven",
        "eight",
    ]


@given(st.lists(st.sampled_from(PIECES), max_size=200), st.integers(100, 300))
def test_any_text_fits_is_well_formed_and_keeps_its_words(pieces, limit):
    text = "".join(pieces)
    slack, telegram = render(Slack, text, limit), render(Telegram, text, limit)

    shown = "".join("".join(ElementTree.fromstring(f"<m>{m}</m>").itertext()) for m in telegram)
    assert all(len(m.encode("utf-16-le")) <= 2 * limit for m in slack + telegram)
    assert not any(re.search("<(?!https:)", message) for message in slack)
    read = "".join(span.text for span in markdown.read(text))
    assert re.sub(r"[\s\u2060]", "", shown) == re.sub(r"\s", "", read)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("@ann/@bo @**cy**", "@\u2060ann/@\u2060bo @\u2060<b>cy</b>"),
        ("a@b.example https://a.example/@bo", "a@b.example https://a.example/@bo"),
        ("Sources:\n\n[1]: https://a.example", "Sources:\n\n[1]: https://a.example"),
        ("| op | is |\n|--|--|\n| `a|b` | or |", "<pre>op   is\na|b  or</pre>"),
    ],
)
def test_nobody_is_pinged_and_nothing_is_dropped(text, shown):
    assert render(Telegram, text) == [shown]
