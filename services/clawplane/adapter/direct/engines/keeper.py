"""Runs Claude Code without a sandbox, so that nothing that it starts outlives its input.

It is a program of its own: `keeper.py PROGRAM ARGUMENTS...`. Its input closes when the run ends,
and also when the adapter dies, in whatever way.
"""

import ctypes
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO

import psutil

KEY = "ANTHROPIC_API_KEY"

# For the child to save its session and leave by itself.
_GRACE_SECONDS = 1
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def main() -> int:
    os.setsid()  # so that a signal to the adapter's whole group leaves us to clean up
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)  # what detaches itself becomes our child, not init's
    environment = {name: value for name, value in os.environ.items() if value}
    del environment["PYTHONPATH"]
    # Its commands inherit its environment, so the key goes through a pipe.
    key, writing = os.pipe()
    os.write(writing, environment.pop(KEY).encode())
    os.close(writing)
    environment["CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR"] = str(key)
    child = subprocess.Popen(
        sys.argv[1:],
        stdin=subprocess.PIPE,
        env=environment,
        pass_fds=[key],
        preexec_fn=lambda: _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
    )
    signal.signal(signal.SIGTERM, lambda *_: _kill_all())
    # Two threads, so that a child that does not read cannot keep us from seeing the end.
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(waiting,), daemon=True).start()
    threading.Thread(target=_write, args=(waiting, child.stdin), daemon=True).start()
    while (ended := os.wait())[0] != child.pid:
        pass
    with suppress(ChildProcessError):
        while True:
            _kill_all()
            os.wait()
    return abs(os.waitstatus_to_exitcode(ended[1]))


def _read(waiting: queue.SimpleQueue[bytes]) -> None:
    with suppress(OSError):
        while data := os.read(0, 2**16):
            waiting.put(data)
    waiting.put(b"")
    started = psutil.Process().children(recursive=True)  # outside Linux, we lose sight of orphans
    time.sleep(_GRACE_SECONDS)
    _kill_all(*started)


def _write(waiting: queue.SimpleQueue[bytes], pipe: IO[bytes]) -> None:
    with suppress(OSError), pipe:
        while data := waiting.get():
            pipe.write(data)
            pipe.flush()


def _kill_all(*others: psutil.Process) -> None:
    for process in (*psutil.Process().children(recursive=True), *others):
        with suppress(psutil.Error):
            process.kill()


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


if __name__ == "__main__":
    os._exit(main())
