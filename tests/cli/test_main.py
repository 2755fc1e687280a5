import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest
import typer

from clawplane.cli import commands
from clawplane.cli.main import app


def test_every_command_can_be_reached():
    whole = typer.Typer()
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        whole.add_typer(import_module(module.name).app)

    assert set(typer.main.get_group(app).commands) == set(typer.main.get_group(whole).commands)


def test_a_command_imports_no_other_and_no_service():
    script = (
        "import sys, typer; from clawplane.cli.main import app;"
        "typer.main.get_group(app).commands['agents']; print(*sys.modules)"
    )

    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    ours = [name.split(".")[1:] for name in loaded if name.startswith("clawplane.")]
    assert {name[0] for name in ours} == {"cli", "core", "v1"}
    assert [name[2] for name in ours if name[1:2] == ["commands"] and name[2:]] == ["agents"]


@pytest.mark.parametrize("flag", [("--profile", "work"), ("--state-dir", "other"), ("--json",)])
async def test_a_flag_before_a_subcommand_is_refused_and_not_ignored(machine, flag):
    status, _, err = await machine.run("approvals", *flag, "allow", "abcd")

    assert status == 2
    assert f"{flag[0]} cannot come before `allow`." in err


async def test_an_argument_that_is_not_utf_8_is_one_line(machine):
    result = await machine.run("memory", "search", "caf\udce9")

    assert result == (1, "", "clawplane: An argument or a variable is not UTF-8 text.\n")
