"""The package works when it is installed away from the checkout."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes import Machine

pytestmark = [pytest.mark.install, pytest.mark.timeout(900)]

ROOT = Path(__file__).parents[2]


@pytest.fixture(params=["wheel", "git"])
def command(request, tmp_path):
    def run(*words):
        subprocess.run(words, cwd=tmp_path, check=True)

    run(sys.executable, "-m", "venv", "env")
    if request.param == "wheel":
        run("env/bin/pip", "wheel", "--quiet", "--no-deps", ROOT)
        (source,) = tmp_path.glob("clawplane-*.whl")
    else:
        source = f"git+{ROOT.as_uri()}"  # what is committed
    run("env/bin/pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt", source)
    return tmp_path / "env/bin/clawplane"


async def test_up_gives_a_demo_agent_and_the_console(command, tmp_path):
    async with Machine(tmp_path, command) as machine:
        await machine.start("up")

        status, out, _ = await machine.run("chat", "demo/main", "Hello")
        async with machine.api() as api, api.http.get("/") as page:
            script = re.search(r'src="([^"]+)"', await page.text())[1]
            async with api.http.get(script) as response:
                assert "Sign in to Clawplane" in await response.text()

    assert status == 0
    assert out.startswith('You said: "Hello"')
