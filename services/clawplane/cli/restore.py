"""Fills a state folder from a backup."""

import asyncio
import os
import shutil
import sqlite3
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from clawplane.adapter import store as adapter_store
from clawplane.channels import restored
from clawplane.channels import store as channels_store
from clawplane.cli import backup_file, places
from clawplane.cli.output import note
from clawplane.core.clock import now_ms, to_timestamp
from clawplane.core.database import migrate
from clawplane.core.errors import Conflict, InvalidArgument, Misconfigured
from clawplane.core.files import exclusive
from clawplane.projection import store as log_store
from clawplane.projection import writer
from clawplane.scheduler import service as scheduler
from clawplane.v1.budget_pb2 import Pause

_Change = tuple[Sequence[str], Callable[[sqlite3.Connection], object]]
# For a file, its migrations and what is done to it before it is used.
_AFTER_RESTORING: dict[str, _Change] = {
    log_store.FILE_NAME: (log_store.MIGRATIONS, writer.skip_lost_ids),
    channels_store.FILE_NAME: (channels_store.MIGRATIONS, restored.note),
}


def restore(path: Path, passphrase: str, state_dir: Path, only: str) -> None:
    """Nothing is put in place until all has been read, and nothing that is there is replaced."""
    if only and only not in backup_file.SERVICES:
        raise InvalidArgument(f"--only must be one of: {', '.join(backup_file.SERVICES)}.")
    wanted = [owner for name, owner in backup_file.SERVICES.items() if only in ("", name)]
    with ExitStack() as stack:
        for name in backup_file.SERVICES:
            stack.enter_context(exclusive(state_dir, name))
        shutil.rmtree(aside := state_dir / ".restoring", ignore_errors=True)  # a crash left it
        stack.callback(shutil.rmtree, aside, ignore_errors=True)
        try:
            aside.mkdir(0o700)
            source = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
            for piece in backup_file.pieces(source, passphrase):
                if piece.file and piece.service in wanted:
                    (copy := aside / Path(piece.file).name).touch(0o600)
                    with copy.open("ab") as file:
                        file.write(piece.data)
        except OSError as error:
            raise Misconfigured(f"Cannot restore {path}: {error.strerror}.") from None
        _leave_what_is_there(aside, state_dir, only)
        paused = _put_in_place(aside, state_dir)
    note(
        "It is restored, and will start paused. Look at its queued jobs before `clawplane resume`."
        if paused
        else "It is restored, but the adapter keeps the pause and its files are not here. Unless"
        " you restore those too, run `clawplane pause` before you start this service."
    )


def _leave_what_is_there(aside: Path, state_dir: Path, only: str) -> None:
    copies = sorted(aside.iterdir())
    if only and (missing := [copy for copy in copies if not (state_dir / copy.name).exists()]):
        for copy in set(copies) - set(missing):
            copy.unlink()
        copies = missing
    for copy in copies:  # another database's write-ahead log would damage it
        if taken := next(state_dir.glob(f"{copy.name}*"), None):
            remedy = "Move it away." if only else "Restore into an empty folder."
            raise Conflict(f"{taken} is there already.", remedy=remedy)


def _put_in_place(aside: Path, state_dir: Path) -> bool:
    """Returns whether the fleet could be paused, which is done first."""
    own = (folder / adapter_store.FILE_NAME for folder in (aside, state_dir))
    if gate := next(filter(Path.exists, own), None):
        reason = "it was restored from a backup"
        pause = Pause(since=to_timestamp(now_ms()), by="system", reason=reason)
        _change(gate, (adapter_store.MIGRATIONS, lambda db: adapter_store.save_pause(db, pause)))
    for name, change in _AFTER_RESTORING.items():
        if (aside / name).exists():
            _change(aside / name, change)
    if (jobs := aside / scheduler.BACKUP_FILE).exists():
        asyncio.run(scheduler.restore(jobs, state_dir, places.redis_url()))
        jobs.unlink()
    os.sync()
    for copy in aside.iterdir():
        copy.rename(state_dir / copy.name)
    return bool(gate)


def _change(path: Path, change: _Change) -> None:
    migrate(path, change[0])
    with closing(sqlite3.connect(path)) as db, db:
        change[1](db)
