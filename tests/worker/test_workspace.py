import os

import pytest

from clawplane.core.errors import InvalidArgument, TooLarge
from clawplane.worker.workspace import Workspace
from tests.managed import needs_bubblewrap

pytestmark = needs_bubblewrap


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "secret").write_text("Ours")
    (workspace := Workspace(tmp_path, "desk-main")).make()
    return workspace


async def test_a_file_goes_in_and_comes_back_by_a_link_too(workspace):
    await workspace.write("/workspace/input/a b/-x.bin", bytes(range(256)) * 4000)
    (workspace.folder / "workspace/link").symlink_to("/workspace/input/a b/-x.bin")

    assert await workspace.read("link") == bytes(range(256)) * 4000


@pytest.mark.parametrize(
    "path", ["out", "../../../secret", "/etc/passwd", "pipe", ".", "no", "a\0"]
)
async def test_nothing_else_does(workspace, tmp_path, path):
    (workspace.folder / "workspace/out").symlink_to(tmp_path / "secret")
    os.mkfifo(workspace.folder / "workspace/pipe")

    with pytest.raises(InvalidArgument, match=r"^It is no"):
        await workspace.read(path)


async def test_a_link_leads_no_file_out(workspace, tmp_path):
    (workspace.folder / "workspace/input").symlink_to(tmp_path)

    with pytest.raises(InvalidArgument):
        await workspace.write("/workspace/input/secret", b"Theirs")

    assert (tmp_path / "secret").read_text() == "Ours"


async def test_a_large_file_is_refused(workspace):
    with (workspace.folder / "workspace/big").open("wb") as file:
        file.truncate(2**40)

    with pytest.raises(TooLarge):
        await workspace.read("big")
