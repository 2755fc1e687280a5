import contextlib
import logging
import os

import pytest
from hypothesis import settings

from clawplane.cli import hosting
from tests.clients import Api
from tests.fakes import model
from tests.fakes.gateway import FakeGateway
from tests.processes import Machine
from tests.real.openclaw import VERSIONS, RealGateway

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

# With fakes, every wait of the drivers is this much of its real length.
UNIT = 0.1

REAL = (pytest.mark.real, pytest.mark.timeout(600))
GATEWAYS = [
    *(pytest.param(("fake", protocol), id=f"fake{protocol}") for protocol in VERSIONS),
    *(pytest.param(("real", p), id=version, marks=REAL) for p, version in VERSIONS.items()),
]


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    for name in os.environ:
        if name.startswith(("CLAWPLANE_", "OPENCLAW_", "STUDIO_")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _no_errors_logged(caplog):
    yield
    records = [*caplog.get_records("call"), *caplog.get_records("teardown")]
    assert [record.getMessage() for record in records if record.levelno >= logging.ERROR] == []


@pytest.fixture
def unit(request):
    return 1 if request.node.get_closest_marker("real") else UNIT


@pytest.fixture
def start_plane(tmp_path, unit):
    """Runs every service in this process. Each start uses the same state folder."""

    @contextlib.asynccontextmanager
    async def start(**setup):
        async with (
            hosting.plane(hosting.Setup(tmp_path / "state", **{"unit": unit, **setup})) as doors,
            Api(doors.url, doors.grpc_address, doors.token) as api,
        ):
            yield api

    return start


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
async def machine(tmp_path):
    async with Machine(tmp_path) as machine:
        yield machine


@pytest.fixture(scope="session")
def make_gateway(tmp_path_factory):
    with model.serving() as model_url:

        def make(kind, protocol, auth="token", remote=False):
            if kind == "fake":
                return FakeGateway(protocol, auth, remote)
            home = tmp_path_factory.mktemp("openclaw")
            return RealGateway(protocol, home, model_url, auth, ["127.0.0.1"] if remote else [])

        yield make


@pytest.fixture(scope="session")
async def real_gateway(make_gateway):
    """Real gateways take a while to start, so tests share one of each version."""
    started = {}
    async with contextlib.AsyncExitStack() as stack:

        async def get(protocol):
            if protocol not in started:
                started[protocol] = await stack.enter_async_context(make_gateway("real", protocol))
            return started[protocol]

        yield get


@pytest.fixture(params=GATEWAYS)
async def gateway(request, real_gateway):
    """Each protocol, faked in `make test` and real in `make test-real`."""
    kind, protocol = request.param
    if kind == "real":
        yield await real_gateway(protocol)
    else:
        async with FakeGateway(protocol) as fake:
            yield fake
