import asyncio
import os
from subprocess import PIPE, STDOUT

import psutil
import pytest

from clawplane.core import sockets
from clawplane.core.errors import Misconfigured
from clawplane.core.sandbox import walls
from clawplane.core.sandbox.running import Egress, sandboxed
from clawplane.core.sandbox.walls import Walls
from tests.fakes.sites import Site
from tests.managed import needs_bubblewrap
from tests.waiting import until

pytestmark = needs_bubblewrap


@pytest.fixture
def egress(tmp_path):
    return Egress(f"unix:{tmp_path}/no-proxy", "the-sandboxes-token")


async def output(within, script, egress):
    async with sandboxed(within, ["bash", "-c", script], egress, stdout=PIPE, stderr=STDOUT) as box:
        return (await box.process.stdout.read()).decode(errors="replace")


async def test_it_sees_nothing_of_our_environment_or_its_token(egress, monkeypatch):
    monkeypatch.setenv("OUR_SECRET", "canary")

    seen = await output(Walls(env={"OWN": "1"}), "cat /proc/*/environ /proc/*/cmdline; id", egress)

    assert ("OWN=1" in seen, "uid=1000(agent)" in seen) == (True, True)
    assert [word for word in ("canary", egress.token, "pytest") if word in seen] == []


async def test_it_writes_only_where_it_may_and_sees_no_hidden_thing(egress, tmp_path):
    for name in ("own/state/key", "own/.env", "own/seen", "read/a", "other/b"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"<{name}>")
    hidden = [f"{tmp_path}/own/state", f"{tmp_path}/own/.env", f"{tmp_path}/own/missing"]
    within = Walls({"/own": f"{tmp_path}/own"}, {"/read": f"{tmp_path}/read"}, hidden)
    reads = f"cat /own/seen /read/a /own/state/key /own/.env {tmp_path}/other/b /etc/shadow"
    writes = "for d in /own /tmp /read /usr /etc / /run /dev; do touch $d/new && echo $d; done"

    seen = await output(within, f"exec 2>&-; {reads}; echo; {writes}", egress)

    assert seen.split() == ["<own/seen><read/a>", "/own", "/tmp"]


async def test_its_only_way_out_is_the_proxy_which_is_told_its_token(tmp_path):
    async def proxy(streams):
        streams[1].write(await streams[0].readline() + await streams[0].readline())

    egress = Egress(f"unix:{tmp_path}/p", "token")
    async with Site() as site, sockets.accepting(proxy, 1, path=f"{tmp_path}/p"):
        direct = f"echo > /dev/tcp/{site.host}/{site.port}"
        relayed = f"exec 3<>/dev/tcp/{walls.PROXY_HOST}/{walls.PROXY_PORT}; echo hi >&3; cat <&3"

        seen = await output(Walls(), f"{direct}; {relayed}", egress)

    assert ("Connection refused" in seen, seen.endswith("token\nhi\n")) == (True, True)


async def test_we_can_connect_to_it_and_nothing_in_it_outlives_it(egress):
    script = f"setsid sleep 600 & exec {walls.PYTHON} -m http.server -b 127.0.0.1 8000 2>/dev/null"
    async with sandboxed(Walls(), ["bash", "-c", script], egress, stdout=PIPE) as box:
        assert await box.connect(8001) is None
        reader, writer = await asyncio.open_connection(sock=await until(lambda: box.connect(8000)))
        writer.write(b"GET / HTTP/1.0\r\n\r\n")
        assert b"200 OK" in await reader.read()
        writer.close()
        inside = psutil.Process(box.process.pid).children(recursive=True)

    assert len(inside) == 4  # its init, the door, the server and the sleep
    await until(lambda: not any(os.path.exists(f"/proc/{p.pid}/root") for p in inside))  # noqa: PTH110


def test_a_machine_that_cannot_make_one_says_why(monkeypatch, tmp_path):
    walls.check()
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Misconfigured, match="not installed"):
        walls.check()

    (tmp_path / "bwrap").write_text("#!/bin/sh\necho no namespaces >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o700)
    with pytest.raises(Misconfigured, match="no namespaces"):
        walls.check()


def test_a_program_brings_its_installation_but_never_a_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for root in ("node", ".local", "."):
        for folder in ("bin", "lib"):
            (tmp_path / root / folder).mkdir(parents=True)

    needed = [walls.needed_by(f"{tmp_path}/{root}bin/x") for root in ("node/", ".local/", "")]

    wanted = ("node", ".local/bin/x", "bin/x")
    assert [list(paths) for paths in needed] == [[f"{tmp_path}/{path}"] for path in wanted]
