"""Reads the config file, and has the scheduler check what only it can."""

import os
from pathlib import Path

from clawplane.adapter.config import Config, read_config
from clawplane.adapter.config_values import at
from clawplane.core.clock import now_ms
from clawplane.scheduler import timing


def checked_config(path: Path | None) -> Config:
    config = read_config(path, os.environ)
    for schedule in config.chats.schedules:
        with at(f"{path}, the schedule {schedule.name}"):
            timing.checked(schedule.timing, now_ms())
    return config
