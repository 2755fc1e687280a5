"""What a sandbox can see, as bubblewrap's arguments."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

from clawplane.core import hosts
from clawplane.core.errors import Misconfigured

# Where the proxy is, from inside. It is not 127.0.0.1, which an operator may want to allow.
PROXY_HOST, PROXY_PORT = "127.0.0.77", 3128
PROXY_URL = f"http://{PROXY_HOST}:{PROXY_PORT}"
# What a sandbox is given in place of a key.
PLACEHOLDER = "held-by-the-proxy"
PATH = "/usr/local/bin:/usr/bin:/bin"
PYTHON = os.path.realpath(sys.executable)

_TMP_BYTES = 2**30
# The rest of /etc can hold secrets.
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/fonts"),
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/ssl/certs", "/etc/ssl/openssl.cnf"),
    *("/etc/ca-certificates", "/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/mime.types"),
)
_ISOLATED = (
    *("--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--proc", "/proc"),
    *(
        "--dev",
        "/dev",
        "--size",
        str(_TMP_BYTES // 4),
        "--tmpfs",
        "/dev/shm",
        "--remount-ro",
        "/dev",
    ),
    *("--size", str(_TMP_BYTES), "--tmpfs", "/tmp"),
)
_INSTALL = "Install it, as with `apt install bubblewrap`. It runs only on Linux."
_UNBLOCK = (
    "Use bubblewrap 0.7 or later, and let it make user namespaces: docs/managed.md says how, on"
    " Ubuntu and in a container."
)


class Walls(NamedTuple):
    # Folders and files of this machine, by where they appear inside. None may appear within a
    # writable one, where the sandbox could have put a link in its way.
    writable: Mapping[str, str] = {}
    readable: Mapping[str, str] = {}
    # What stays out of sight even if it lies in one of those.
    hidden: Sequence[str] = ()
    env: Mapping[str, str] = {}
    cwd: str = "/tmp"
    # The hosts that are its own, so that its programs do not ask the proxy for them.
    own_hosts: Sequence[str] = ("localhost", "127.0.0.1")

    def arguments(self) -> Iterator[str]:
        yield from _ISOLATED
        mounts = [
            *(("--ro-bind-try", path, path) for path in _SYSTEM),
            *(("--ro-bind", outside, inside) for inside, outside in self.readable.items()),
            *(("--bind", outside, inside) for inside, outside in self.writable.items()),
        ]
        covers = [
            ("--size", "4096", "--tmpfs", seen)
            if Path(path).is_dir()
            else ("--ro-bind", os.devnull, seen)
            for path in map(os.path.realpath, self.hidden)
            for _, outside, inside in mounts
            if Path(path).exists() and Path(path).is_relative_to(real := Path(outside).resolve())
            for seen in [str(inside / Path(path).relative_to(real))]
        ]
        for mount in sorted((*mounts, *covers), key=lambda mount: mount[-1].count("/")):
            yield from mount
        proxies = dict.fromkeys(("http_proxy", "https_proxy"), PROXY_URL)
        proxies["no_proxy"] = ",".join((PROXY_HOST, *self.own_hosts))
        proxies |= {name.upper(): value for name, value in proxies.items()}
        usual = {"PATH": PATH, "HOME": "/tmp", "LANG": "C.UTF-8", "NODE_USE_ENV_PROXY": "1"}
        for name, value in (usual | dict(self.env) | proxies).items():
            yield from ("--setenv", name, value)
        yield from ("--chdir", self.cwd)


def needed_by(program: str) -> dict[str, str]:
    """The installation that a program is part of, to be made readable. A home is never one."""
    homes = (Path("/"), Path.home(), Path.home() / ".local")
    paths = [
        root
        if root not in homes and (root / "lib").is_dir() and path.parent.name == "bin"
        else path
        for path in (Path(program).absolute(), Path(program).resolve())
        for root in [path.parent.parent]
    ]
    roots = (*map(Path, _SYSTEM), *paths)
    return {str(p): str(p) for p in paths if not any(r in p.parents for r in roots)}


def own_hosts(allowed: Sequence[str]) -> list[str]:
    """A sandbox has a loopback of its own, unless the operator has allowed the machine's."""
    if not hosts.Policy(allowed, ()).lists(ip_address("127.0.0.1")):
        return ["localhost", "127.0.0.1"]
    return [] if any(pattern.startswith("localhost") for pattern in allowed) else ["localhost"]


def is_installed() -> bool:
    return bool(shutil.which("bwrap"))


def bubblewrap() -> str:
    if found := shutil.which("bwrap"):
        return found
    raise Misconfigured("Bubblewrap, which makes the sandboxes, is not installed.", remedy=_INSTALL)


def check() -> None:
    """Makes a sandbox, to find out whether this machine can."""
    command = [bubblewrap(), *Walls().arguments(), "true"]
    done = subprocess.run(command, env={}, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise Misconfigured(f"No sandbox can be made: {done.stderr.strip()}.", remedy=_UNBLOCK)
