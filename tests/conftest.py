import contextlib
import itertools
import logging
import os

import pytest
import uvloop
from hypothesis import settings

from clawplane.cli import process
from tests.chats import fake_of
from tests.clients import plane_in
from tests.containers import Containers
from tests.fakes.gateway import FakeGateway
from tests.fakes.model_server import ModelServer
from tests.managed import FakeSandboxes, project
from tests.processes import Machine
from tests.real.hermes import RealHermes
from tests.real.openclaw import VERSIONS, RealGateway
from tests.real.redis import RealRedis
from tests.runtimes import KEY, REAL, running

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

# With fakes, every wait of the drivers is this much of its real length.
UNIT = 0.1
# These need programs that listen only on this machine.
_APART = ("real", "llama")

GATEWAYS = [
    *(pytest.param(("fake", protocol), id=f"fake{protocol}") for protocol in VERSIONS),
    *(pytest.param(("real", p), id=version, marks=REAL) for p, version in VERSIONS.items()),
]


def pytest_addoption(parser):
    parser.addoption("--containers", action="store_true", help="runs the system tests on Compose")


def pytest_asyncio_loop_factories():
    return {"uvloop": uvloop.new_event_loop}


def pytest_collection_finish():
    process.tune_collector()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Marks the system tests that can run on containers, before the marks choose among them."""
    for item in items if config.getoption("containers") else ():
        marks = {mark.name for mark in item.iter_markers()}
        portable = "start_plane" in item.fixturenames and not marks & {"one_process", *_APART}
        if portable and item.nodeid.startswith("tests/system/"):
            item.add_marker(pytest.mark.compose)
            item.add_marker(pytest.mark.timeout(600), append=False)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    for name in os.environ:
        if name.startswith(("CLAWPLANE_", "OPENCLAW_", "STUDIO_", "MEMORY_")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _no_errors_logged(caplog):
    yield
    records = [*caplog.get_records("call"), *caplog.get_records("teardown")]
    assert [record.getMessage() for record in records if record.levelno >= logging.ERROR] == []


@pytest.fixture
def unit(request):
    return 1 if request.node.get_closest_marker("real") else UNIT


@pytest.fixture(scope="session")
async def containers(request, tmp_path_factory):
    if not request.config.getoption("containers"):
        yield None
        return
    async with Containers(tmp_path_factory.mktemp("compose"), config="") as containers:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("FAKES_HOST", await containers.host())
            yield containers


@pytest.fixture
def start_plane(tmp_path, unit, containers):
    """Runs every service, in this process or in containers. Each start finds the last's state."""
    starts = itertools.count()

    @contextlib.asynccontextmanager
    async def restart(config=None):
        await containers.restart(config.read_text() if config else "", empty=not next(starts))
        async with containers.api() as api:
            await api.all_up()
            yield api

    def start(**setup):
        return plane_in(tmp_path / "state", **{"unit": unit, **setup})

    return restart if containers else start


@pytest.fixture
async def api(start_plane):
    async with start_plane() as api:
        await api.status("connected")
        yield api


@pytest.fixture
async def fake():
    async with FakeGateway() as gateway:
        yield gateway


@pytest.fixture
async def redis(tmp_path):
    async with RealRedis(tmp_path / "redis") as server:
        yield server


@pytest.fixture(params=["sqlite", "redis"])
async def redis_url(request, tmp_path):
    """Runs a test on each store. It is empty for SQLite."""
    if request.param == "sqlite":
        yield ""
    else:
        async with RealRedis(tmp_path / "redis") as server:
            yield server.url


@pytest.fixture
def on_each_store(redis_url, monkeypatch):
    """It must come before `api` among a test's fixtures."""
    monkeypatch.setenv("CLAWPLANE_REDIS_URL", redis_url)


@pytest.fixture
async def machine(tmp_path):
    async with Machine(tmp_path) as machine:
        yield machine


@pytest.fixture(scope="session")
def model_server():
    """The scripted model that real runtimes are wired to."""
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="session")
def make_gateway(tmp_path_factory, model_server):
    def make(kind, protocol, auth="token", remote=False):
        if kind == "fake":
            return FakeGateway(protocol, auth, remote)
        home = tmp_path_factory.mktemp("openclaw")
        return RealGateway(protocol, home, model_server.url, auth, ["127.0.0.1"] if remote else [])

    return make


@pytest.fixture(scope="session")
async def shared(model_server):
    """Real programs take a while to start, so tests share one of each."""
    started = {}
    async with contextlib.AsyncExitStack() as stack:

        async def get(name, make):
            if name not in started:
                started[name] = await stack.enter_async_context(make())
            return started[name]

        yield get


@pytest.fixture(scope="session")
def real_gateway(shared, make_gateway):
    return lambda protocol: shared(protocol, lambda: make_gateway("real", protocol))


@pytest.fixture
async def start_runtime(tmp_path_factory, tmp_path, shared, real_gateway, model_server):
    """Takes a name from tests/runtimes.py."""

    def hermes():
        return shared(
            "hermes", lambda: RealHermes(tmp_path_factory.mktemp("hermes"), model_server.url)
        )

    async with contextlib.AsyncExitStack() as stack:
        yield lambda name: stack.enter_async_context(running(name, tmp_path, real_gateway, hermes))


@pytest.fixture
async def runtime(request, start_runtime):
    return await start_runtime(request.param)


@pytest.fixture(params=GATEWAYS)
async def gateway(request, real_gateway):
    """Each protocol, faked in `make test` and real in `make test-real`."""
    kind, protocol = request.param
    if kind == "real":
        (real := await real_gateway(protocol)).ran_command()  # forgets an earlier test's
        yield real
    else:
        async with FakeGateway(protocol) as fake:
            yield fake


@pytest.fixture
async def platform(request, unit):
    """A fake chat platform, whose limits nothing may have broken by the end."""
    async with fake_of(getattr(request, "param", "telegram-polling"), unit) as platform:
        yield platform
    assert platform.violations == []


@pytest.fixture
def start_chat(start_plane, platform, tmp_path):
    """Runs a plane with a connection to the platform. `more` goes into the config file."""

    @contextlib.asynccontextmanager
    async def start(more="", gateway=None, **config):
        (file := tmp_path / "clawplane.toml").write_text(platform.toml(**config) + more)
        async with start_plane(config=file) as api:
            platform.plane_url = api.url
            if gateway:
                await api.attach(gateway)
            yield api

    return start


@pytest.fixture
async def chat(start_chat, fake):
    async with start_chat(gateway=fake) as api:
        yield api


@pytest.fixture
def provider():
    with ModelServer(token=KEY, pause=0) as server:
        yield server


@pytest.fixture
def fakes(monkeypatch):
    """The worker's sandboxes."""
    return FakeSandboxes().install(monkeypatch)


@pytest.fixture
def start_managed(start_plane, provider, tmp_path):
    """Runs a plane with the managed agent `desk`. `more` goes into the config file."""

    @contextlib.asynccontextmanager
    async def start(more="", table='id = "lab"', **setup):
        (file := tmp_path / "clawplane.toml").write_text(project(provider.url, more, table))
        async with start_plane(config=file, **setup) as api:
            await api.status("connected", "managed")
            yield api

    return start
