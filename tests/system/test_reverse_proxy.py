"""deploy/nginx.conf, on real nginx."""

import asyncio
import shutil
import ssl
import subprocess
from pathlib import Path

import aiohttp
import pytest

from tests.clients import Api
from tests.real.programs import Program
from tests.waiting import free_port

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
pytestmark = [pytest.mark.real, pytest.mark.skipif(not NGINX, reason="nginx is missing")]


class Nginx(Program):
    def __init__(self, home, api):
        super().__init__(home, free_port(), "")
        name = ("-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost")
        files = ("-keyout", "plane.key", "-out", "plane.pem")
        make = ["openssl", "req", "-x509", "-nodes", "-newkey", "rsa:2048", *name, *files]
        subprocess.run(make, cwd=home, check=True, capture_output=True)
        site = (Path(__file__).parents[2] / "deploy/nginx.conf").read_text()
        for old, new in {
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "/etc/ssl": str(home),
            "http://127.0.0.1:7780": api.url,
            "127.0.0.1:7781": api.grpc_address,
        }.items():
            site = site.replace(old, new)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = "".join(f"{kind}_temp_path {home}/tmp;" for kind in kinds)
        top = f"daemon off; master_process off; pid {home}/pid; error_log stderr; events {{}}"
        (home / "nginx.conf").write_text(f"{top} http {{ {paths} {site} }}")
        self.command, self.environment = [NGINX, "-e", "stderr", "-c", f"{home}/nginx.conf"], {}

    async def is_ready(self):
        _, writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.close()
        return True


async def test_a_browser_a_stream_and_the_command_line_get_through(api, machine, tmp_path):
    async with Nginx(tmp_path / "nginx", api) as nginx:
        url, trusted = f"https://localhost:{nginx.port}", str(nginx.home / "plane.pem")
        connector = aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=trusted))
        async with aiohttp.ClientSession(url, connector=connector) as browser:
            async with browser.get("/", params={"access_token": api.token}) as page:
                assert (page.status, page.history[0].cookies["clawplane_session"]["secure"]) == (
                    200,
                    True,
                )
            far = Api(url, "", "")
            far.http, far.metadata = browser, [("Origin", url)]
            async with far.stream(await far.head()) as stream:
                await stream.until("run.ended", runId=await far.send("Hi"), state="done")

        env = {"CLAWPLANE_ADDRESS": url, "CLAWPLANE_TOKEN": api.token}
        trusting = await machine.run("chat", "main", "Hi", SSL_CERT_FILE=trusted, **env)
        doubting = await machine.run("agents", **env)

    assert (trusting.status, "You said" in trusting.out) == (0, True), trusting.err
    assert (doubting.status, "certificate" in doubting.err) == (1, True), doubting.err
    assert api.token not in (nginx.home / "program.log").read_text()
