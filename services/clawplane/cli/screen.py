"""Shows a reply as it streams, with notes and questions on lines of their own."""

import sys
from typing import TextIO

from clawplane.cli import output
from clawplane.core.openclaw import STARTING_SANDBOX
from clawplane.core.words import spelled_out
from clawplane.v1.event_pb2 import GatewayEvent


class Screen:
    """The reply goes to standard output, and everything else to standard error."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._shown = ""
        self._open_line: TextIO | None = None

    def show_event(self, event: GatewayEvent) -> None:
        if event.reply:
            self.show(event.reply)
        elif event.phase == STARTING_SANDBOX and not self._quiet:
            self.note("[starting its sandbox]")
        elif event.HasField("tool_call") and not event.tool_call.finished and not self._quiet:
            self.note(f"[{event.tool_call.name}]")

    def show(self, reply: str) -> None:
        """Takes the whole reply so far, and prints what is new."""
        if self._quiet or self._shown.startswith(reply):
            return
        if not reply.startswith(self._shown):  # the agent began again
            self.end_line()
            self._shown = ""
        new, self._shown, self._open_line = reply[len(self._shown) :], reply, sys.stdout
        print(spelled_out(new), end="", flush=True)

    def note(self, words: str) -> None:
        self.end_line()
        output.note(words)

    def prompt(self, words: str) -> None:
        self.end_line()
        self._open_line = sys.stderr
        print(words, end="", file=sys.stderr, flush=True)

    def answered(self) -> None:
        if sys.stdin.isatty():  # the terminal has echoed the end of the line
            self._open_line = None

    def end_line(self) -> None:
        if self._open_line:
            print(file=self._open_line, flush=True)
            self._open_line = None
