"""The Compose file, on real containers. `make test-compose` builds the images first."""

import asyncio
import contextlib
import json
import os
import shlex
import socket
import uuid
from pathlib import Path
from subprocess import DEVNULL, PIPE

from tests.clients import Api
from tests.managed import project
from tests.runtimes import KEY
from tests.waiting import free_port

ROOT = Path(__file__).parents[1]
# The managed agent `desk`, whose model and whose one allowed host is a container.
WITH_DESK = project(
    "http://model:8000",
    '[agents.desk.tools]\nallowed = ["Bash"]\n[agents.desk.network]\nallowed = ["*"]',
)
_VOLUMES = ("projection", "memory", "adapter", "redis")
_HELD = {
    "jobs": "jobs",
    "schedules": "schedules",
    "facts": "memory",
    "entities": "memory/entities",
    "spaces": "memory/spaces",
}


class Containers:
    def __init__(self, folder, *flags, config=WITH_DESK):
        self._config = folder / "clawplane.toml"
        self._config.write_text(config)
        (more := folder / "more.json").write_text(json.dumps({"services": self._additions()}))
        self._port, self._grpc_port = free_port(), free_port()
        self._command = [
            *shlex.split(os.environ["COMPOSE"]),
            *("--file", "docker-compose.yml", "--file", str(more), *flags),
            *("--project-name", f"test-{uuid.uuid4().hex[:8]}"),
        ]
        self._env = os.environ | {
            "CLAWPLANE_IMAGE": os.environ["IMAGE"],
            "CLAWPLANE_SANDBOXING_IMAGE": f"{os.environ['IMAGE']}-sandboxing",
            "CLAWPLANE_BESIDE_IMAGE": f"{os.environ['IMAGE']}-beside",
            "CLAWPLANE_BACKUP_PASSPHRASE": "a long passphrase",
            "CLAWPLANE_EMBEDDING_MODEL": "none",
            "CLAWPLANE_PORT": str(self._port),
            "CLAWPLANE_GRPC_PORT": str(self._grpc_port),
        }

    def _additions(self):
        model = {
            "image": os.environ["IMAGE"],
            "entrypoint": ["python", "-m", "tests.fakes.model_server", KEY],
            "working_dir": "/scripted",
            "init": True,
            "volumes": [f"{ROOT}/tests:/scripted/tests:ro"],
        }
        # The services' volumes, so that it can empty them.
        model["volumes"] += [f"{name}:/volumes/{name}:nocopy" for name in _VOLUMES]
        adapter = {
            "volumes": [f"{self._config}:/project/clawplane.toml:ro"],
            "environment": {"CLAWPLANE_CONFIG": "/project/clawplane.toml"},
        }
        return {"model": model, "adapter": adapter}

    async def __aenter__(self):
        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback(self.run, "down", "--volumes")
            await self.up()
            self._token = (await self.exec("facade", "cat", "/data/admin-token")).strip()
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_):
        async with self._stack:
            logs = await self.run("logs")
            assert "Traceback" not in logs, logs

    def api(self, token=None):
        places = f"http://127.0.0.1:{self._port}", f"127.0.0.1:{self._grpc_port}"
        return Api(*places, token or self._token, in_one_process=False)

    async def run(self, *words, stdin=DEVNULL, stdout=PIPE):
        process = await asyncio.create_subprocess_exec(
            *self._command, *words, cwd=ROOT, env=self._env, stdin=stdin, stdout=stdout, stderr=PIPE
        )
        out, err = await process.communicate()
        assert process.returncode == 0, err.decode()
        return (out or b"").decode()

    async def up(self, *words):
        await self.run("up", "--detach", "--wait", "--no-build", *words)

    async def exec(self, service, *words):
        return await self.run("exec", "-T", service, *words)

    async def host(self):
        """This machine's address on the containers' own network."""
        routes = (await self.exec("model", "cat", "/proc/net/route")).splitlines()
        own = next(row[2] for row in map(str.split, routes) if row[1] == "00000000")
        return socket.inet_ntoa(bytes.fromhex(own)[::-1])

    async def restart(self, config, *, empty):
        """Restarts the adapter and the log, which the other services have to find again."""
        services = ["projection", "adapter", *(await self._in_use() if empty else ())]
        await self.run("kill" if empty else "stop", *services)
        if empty:
            volumes = (f"/volumes/{name}" for name in services if name in _VOLUMES)
            await self.exec("model", "find", *volumes, "-mindepth", "1", "-delete")
        self._config.write_text(config)
        await self.run("start", *services)

    async def _in_use(self):
        """The other services that hold something. Each takes a second or two to restart."""
        async with self.api() as api:
            await api.all_up()
            held = {key: (await api.get(route))[key] for key, route in _HELD.items()}
        has_work = held["jobs"] or held["schedules"]
        has_facts = held["facts"] or held["entities"] or len(held["spaces"]) > 1
        return ["scheduler", "redis"] * bool(has_work) + ["memory"] * bool(has_facts)
