"""What real runtimes have in common: installed once into the user's cache folder, and run on
loopback with no inherited environment and a home folder of their own."""

import asyncio
import contextlib
import fcntl
import os
import shutil
import signal
import subprocess
from pathlib import Path

import aiohttp


def cache(name):
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / f"real-{name}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def install_once(folder, *commands, path=None):
    with (folder.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".installed").exists():
            shutil.rmtree(folder, ignore_errors=True)
            for command in commands:
                environment = {**os.environ, "PATH": path or os.environ["PATH"]}
                subprocess.run(command, env=environment, check=True)
            (folder / ".installed").touch()


def from_conda(folder, package):
    if not folder.exists() and not shutil.which("micromamba"):
        raise RuntimeError(f"Put micromamba on PATH, to install {package}.")
    install_once(
        folder, ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", package]
    )
    return folder / "bin"


def take_files(home, name):
    """Whether the scripted command has made its file since this was last asked."""
    files = list(home.rglob(name))
    for file in files:
        file.unlink()
    return bool(files)


class Program:
    """A server. A subclass sets `command` and `environment`."""

    def __init__(self, home, port, ready_path):
        self.home, self.port = home, port
        self._ready_url = f"http://127.0.0.1:{port}{ready_path}"
        self._process = None
        (home / "tmp").mkdir(mode=0o700, parents=True, exist_ok=True)

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop(crash=True)

    def fenced(self, path, proxy):
        """An environment whose only way out is a proxy that refuses everything."""
        return {
            "PATH": path,
            "HOME": str(self.home),
            "TMPDIR": f"{self.home}/tmp",
            "DO_NOT_TRACK": "1",
            "HTTP_PROXY": proxy,
            "HTTPS_PROXY": proxy,
            "NO_PROXY": "127.0.0.1,localhost",
        }

    async def start(self):
        with (self.home / "program.log").open("a") as log:
            self._process = await self.spawn(*self.command, stdout=log, stderr=log)
        async with asyncio.timeout(240):
            while self._process.returncode is None:
                with contextlib.suppress(aiohttp.ClientError, OSError):
                    if await self.is_ready():
                        return
                await asyncio.sleep(0.05)
        raise RuntimeError((self.home / "program.log").read_text()[-3000:])

    async def is_ready(self):
        async with aiohttp.request("GET", self._ready_url) as response:
            return response.ok

    async def stop(self, crash=False):
        with contextlib.suppress(ProcessLookupError, TimeoutError):
            if not crash:
                os.killpg(self._process.pid, signal.SIGTERM)
                await asyncio.wait_for(self._process.wait(), 30)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        await self._process.wait()

    async def spawn(self, *command, **streams):
        return await asyncio.create_subprocess_exec(
            *command,
            cwd=self.home,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            **streams,
        )

    def ran_command(self, name="approved.txt"):
        return take_files(self.home, name)
