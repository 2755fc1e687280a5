import errno
import os

import pytest

from clawplane.core.errors import PlaneError
from clawplane.core.files import write_private


def test_a_write_that_fails_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = tmp_path / "settings.json"
    write_private(file, b"old")
    monkeypatch.setattr(os, "fsync", fail)

    with pytest.raises(PlaneError, match="No space left"):
        write_private(file, b"new")

    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [(file.name, b"old")]
