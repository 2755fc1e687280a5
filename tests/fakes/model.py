"""What the scripted model says. The last marker in a prompt picks the reply.

(none)    REPLY, in five chunks
@exec     call the shell tool that is on offer, then report its result
@aside    say ASIDE before a tool call that another marker asks for
@twice    the same, with a second command after the first
@tool     call any tool, as in `@tool NAME {"a": 1}`, twice with @again, then report its result
@think    THOUGHT, then REPLY
@say      say the JSON string that follows, as in `@say "Hello"`
@recall   name every `#word_` that the conversation and its instructions hold
@slow     stream for a minute
@long     LONG_REPLY, which is longer than a gateway's history returns by default
@tools    name the tools on offer
@reject   answer HTTP 400
@cut      close the stream after two chunks, then and ever after
@break    send an error after two chunks
@length   stop at the limit on output
@hang     say nothing at all
@idle     send only comments
"""

import itertools
import json
import re
from dataclasses import dataclass, field

CHUNKS = {
    "": ["Hello ", "from ", "the ", "scripted ", "model."],
    "slow": [f"tick{n} " for n in range(120)],
    "long": [f"Part {n}: {'naïve 完成 words ' * 20}end.\n" for n in range(40)],
}
REPLY = "".join(CHUNKS[""])
LONG_REPLY = "".join(CHUNKS["long"]).strip()
THOUGHT = "First I think, then I answer."
ASIDE = "I will check first."
COMMAND = "touch approved.txt"
# Hermes asks only about commands that it deems dangerous.
COMMANDS = {"exec": COMMAND, "Bash": COMMAND, "terminal": f"rm -rf gone && {COMMAND}"}

_MARKER = re.compile(
    r"@(exec|twice|tools?|say|think|recall|slow|long|reject|cut|break|length|hang|idle)\b"
    r"(?: (\S+) (\{.*\}))?"
)
_PAUSES = {"slow": 0.5, "long": 0.15}
_call_ids = itertools.count(1)


@dataclass
class Plan:
    chunks: list = field(default_factory=list)
    thoughts: list = field(default_factory=list)
    call: tuple | None = None  # id, name and arguments
    ending: str = "stop"  # or a marker
    pause: float | None = None


def text_of(message):
    content = message.get("content", "")
    return content if isinstance(content, str) else "".join(b.get("text", "") for b in content)


def marker_of(prompt):
    return ["", *(match[1] for match in _MARKER.finditer(prompt))][-1]


def said_in(prompt):
    """What `@say` asks for, a line at a time."""
    text, _ = json.JSONDecoder().raw_decode(prompt.rpartition("@say ")[2])
    return text.splitlines(keepends=True)


def plan(messages, tools):
    """`messages` are pairs of a role and a text."""
    prompts = [n for n, (role, _) in enumerate(messages) if role == "user"]
    replies = [n for n, (role, text) in enumerate(messages) if role == "assistant" and text]
    start = max((n for n in replies if n < prompts[-1]), default=-1) + 1
    prompt = "\n".join(text for role, text in messages[start:] if role == "user")
    # Runtimes add user messages of their own, after a tool's result too.
    asked = max(
        (n for n in prompts if n >= start and marker_of(messages[n][1])), default=prompts[-1]
    )
    results = [text for role, text in messages[asked:] if role == "tool"]
    marker, name, arguments = [("", "", ""), *_MARKER.findall(prompt)][-1]
    if not marker and any(marker_of(text) == "cut" for role, text in messages if role == "user"):
        marker = "cut"  # also when it is asked to go on
    if len(results) < {"exec": 1, "twice": 2, "tool": 1 + ("@again" in prompt)}.get(marker, 0):
        if marker != "tool":
            name = next((tool for tool in COMMANDS if tool in tools), "exec")
            command = COMMANDS[name].replace("approved", "second" if results else "approved")
            arguments = json.dumps({"command": command})
        return Plan(
            [ASIDE] * ("@aside" in prompt and not results),
            [THOUGHT] * ("@think" in prompt),
            (f"call{next(_call_ids)}", name, arguments),
        )
    if results:
        return Plan(["Tool said: ", results[-1][:2000]])
    if marker == "tools":
        return Plan([" ".join(["Tools:", *tools])], pause=0)
    if marker == "say":
        return Plan(said_in(prompt))
    if marker == "recall":
        said = " ".join(text for role, text in messages if role != "assistant")
        return Plan([" ".join(["Heard:", *re.findall(r"(?<!\S)#([a-z]\w*_)", said)])], pause=0)
    if marker in ("reject", "cut", "break", "length", "hang", "idle"):
        return Plan(CHUNKS[""][:2], ending=marker)
    thoughts = THOUGHT.partition(", ") if marker == "think" else ()
    return Plan(CHUNKS.get(marker, CHUNKS[""]), list(thoughts), pause=_PAUSES.get(marker))
