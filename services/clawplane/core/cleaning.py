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
# Further on, such a tag is what the reply talks about. A preview's block may lack its end.
_BEFORE_A_REPLY = re.compile(
    r"\A(?:\s*(?:<(think|thinking|analysis)>.*?(?:</\1>|\Z)|\[\[reply_to_current\]\]))+",
    re.DOTALL | re.IGNORECASE,
)


def clean(role: str, text: str) -> str:
    if role == "assistant":
        return _BEFORE_A_REPLY.sub("", text).strip()
    granted, _, rest = text.lower().partition("exec approval was granted")
    if _RESUMPTION in text or (granted != text.lower() and "continue where you left off" in rest):
        return ""
    text = text.strip()
    for opening in _OPENINGS:
        if found := opening.match(text):
            text = text[found.end() :]
    text = _MESSAGE_ID.sub("", text)
    return without_recall(text).partition("\nExecution approval policy:")[0].strip()
