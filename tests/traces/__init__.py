"""Frames recorded from OpenClaw 2026.5.7 (protocol 3) and 2026.9.6 (protocol 4).

Each file is one connection. Runs are named after what they show. Paths, the host name and secrets
were replaced, and built-in prompts and skill lists cut; no frame was dropped.
"""

import json
from functools import cache
from pathlib import Path


@cache
def frames(protocol):
    lines = (Path(__file__).parent / f"openclaw-v{protocol}.jsonl").read_text("utf-8").splitlines()
    return [record["frame"] for record in map(json.loads, lines) if "frame" in record]
