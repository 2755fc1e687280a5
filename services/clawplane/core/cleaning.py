"""Takes out of a message what was put there for machines. No I/O."""

import re

from clawplane.core.openclaw import without_recall

_CHANNELS = "WebChat|WhatsApp|Telegram|Signal|Slack|Discord|iMessage|Teams|Matrix|Zalo|BlueBubbles"
# In the order in which they are stacked in front of a message.
_OPENINGS = tuple(
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"A new session was started via /new or /reset.*?reasoning\.\s*",
        r"System:\s*\[[^\]]*\].*?\n\s*\n",
        r"(?:Project|Workspace) path:.*?\n\s*\n",
        rf"\[(?:(?:{_CHANNELS})\b|[^\]]*\d{{4}}-\d\d-\d\d[ T]\d\d:\d\d)[^\]]*\]\s*",
    )
)
_MESSAGE_ID = re.compile(r" ?\[message_id:[^\]]{0,200}\]")
_RESUMPTION = "[[openclaw-studio:auto-resume-exec-approval]]"
# A preview is cut short, so a block may lack its end.
_THOUGHTS = re.compile(r"<(think|thinking|analysis)>.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)


def clean(role: str, text: str) -> str:
    granted, _, rest = text.lower().partition("exec approval was granted")
    if _RESUMPTION in text or (granted != text.lower() and "continue where you left off" in rest):
        return ""
    text = text.strip()
    for opening in _OPENINGS:
        if found := opening.match(text):
            text = text[found.end() :]
    text = _MESSAGE_ID.sub("", text)
    if role == "assistant":
        return _THOUGHTS.sub("", text).strip().removeprefix("[[reply_to_current]]").strip()
    return without_recall(text).partition("\nExecution approval policy:")[0].strip()
