import pytest

from clawplane.core.cleaning import clean


@pytest.mark.parametrize(
    ("role", "text", "cleaned"),
    [
        ("user", "Go on [[openclaw-studio:auto-resume-exec-approval]]", ""),
        ("user", "The exec approval was granted. Continue where you left off.", ""),
        ("user", "A new session was started via /new or /reset. No reasoning. Hi", "Hi"),
        ("user", "System: [9:00] Ran\n\nWorkspace path: /w\n\n[Sat 2027-01-02 09:00 UTC] Hi", "Hi"),
        ("user", "[Telegram Ann] Hi [message_id: 7] there", "Hi there"),
        ("user", "[TODO] Hi\n\nExecution approval policy: ask", "[TODO] Hi"),
        ("user", "<think>mine</think>", "<think>mine</think>"),
        ("assistant", "<think>Hm</think> [[reply_to_current]] Hi", "Hi"),
        ("assistant", "<analysis>cut sho", ""),
    ],
)
def test_what_is_for_machines_goes(role, text, cleaned):
    assert clean(role, text) == cleaned


@pytest.mark.parametrize(
    "reply",
    [
        "Models use a `<think>` tag. Strip it.",
        "```xml\n<analysis>Kept</analysis>\n```",
        "[Slack docs](https://a.example) say so.",
        "[2027-01-02 10:00] The disk is full.",
        "Project path: /srv\n\nIt is there.",
    ],
)
def test_a_reply_loses_nothing(reply):
    assert clean("assistant", reply) == reply
