import pytest

from clawplane.adapter.config import read_config
from clawplane.core.errors import Misconfigured
from clawplane.v1.wiring_pb2 import Wiring
from tests.waiting import until

URL = {"MEMORY_URL": "https://owl.example/x/mcp?a=1"}
ON, OFF = "[memory.owletto]\n", "[memory.owletto]\nenabled = false\n"
ORG = ON + 'org = "north"\n'
SHARED, NATIVE = Wiring.MEMORY_SHARED, Wiring.MEMORY_NATIVE


@pytest.fixture
def read(tmp_path):
    def read(text, environ=None):
        (tmp_path / "lobu.toml").write_text(text)
        return read_config(tmp_path / "lobu.toml", environ or {}).memory

    return read


def plugin(source, rest=""):
    return f'[agents.a]\npluginsConfig.plugins = [{{source = "{source}", slot = "memory"{rest}}}]\n'


@pytest.mark.parametrize(
    ("text", "environ", "memory", "outside"),
    [
        ("", {}, SHARED, None),
        (ORG, {}, SHARED, None),
        (OFF, {}, NATIVE, None),
        (ORG, URL, SHARED, "https://owl.example/mcp/north"),
        *((text, URL, SHARED, URL["MEMORY_URL"]) for text in ("", ON, OFF + 'org = "north"')),
    ],
)
def test_which_memory_is_meant(read, text, environ, memory, outside):
    config = read(text, environ)

    assert (config.usual.memory, config.outside and config.outside.url) == (memory, outside)


def test_an_agents_own_plugins_replace_the_default(read):
    def of(text):
        return read(text).agents["managed/a"]

    assert of(ON + '[agents.a]\nname = "A"\ndir = "a"').auto_recall
    assert read("[agents.a]").agents == {}
    assert of(ON + plugin("@openclaw/native-memory")).memory == NATIVE
    assert of(ON + plugin("@lobu/owletto-openclaw", ", enabled = false")).memory == NATIVE
    own = of(
        OFF + plugin("@lobu/owletto-openclaw", ", config = {autoCapture = false, recallLimit = 2}")
    )
    assert (own.memory, own.auto_recall, own.auto_capture, own.recall_limit) == (
        SHARED,
        True,
        False,
        2,
    )


@pytest.mark.parametrize(
    ("text", "environ", "cause"),
    [
        (ON + 'orgg = "x"', {}, "unknown field `orgg`"),
        (ON + 'visibility = "open"', {}, "visibility"),
        ("[agents.a]\nmay_mesage = []", {}, r"\[agents.a\].*may_mesage"),
        ('[agents.a]\nmay_message = ["bare"]', {}, "no address"),
        (plugin("@other/memory"), {}, "no memory plugin"),
        ("", {"MEMORY_URL": "owl.example"}, "MEMORY_URL must be"),
    ],
)
def test_a_mistake_is_named(read, text, environ, cause):
    with pytest.raises(Misconfigured, match=cause):
        read(text, environ)


async def test_the_table_sets_the_space_up_and_a_restart_undoes_no_change(start_plane, tmp_path):
    files = {
        "lobu.toml": ORG
        + 'name = "North"\nvisibility = "public"\nmodels = "models"\ndata = "data"',
        "models/depot.yaml": "type: entity\nslug: depot\nname: Depot\n"
        "metadata_schema: {required: [since]}",
        "data/a/oslo.yml": "type: entity\nentity_type: depot\nslug: oslo\nname: Oslo\n"
        "parent: hq\nmetadata: {since: 2020-01-31}",
        "data/hq.yaml": "type: entity\nentity_type: depot\nslug: hq\nname: HQ\n---\n"
        "type: relationship\nrelationship_type: supplies\nfrom: hq\nto: oslo",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    async with start_plane(config=tmp_path / "lobu.toml") as api:
        await until(lambda: api.pages("memory/entities", "entities"))
        (space,) = (await api.get("memory/spaces"))["spaces"]
        oslo = await api.get("memory/entities/oslo")
        await api.intent("entity-set", slug="oslo", name="Oslo East")
        assert (await api.post("entity-set", type="depot", name="No date"))[0] == 400
    async with start_plane(config=tmp_path / "lobu.toml") as api:
        assert (await api.get("memory/entities/oslo"))["entity"]["name"] == "Oslo East"
    async with start_plane() as api:
        after = (await api.get("memory/spaces"))["spaces"]
        assert [(s["default"], s["public"]) for s in after] == [(True, False), (False, False)]

    assert (space["name"], space["title"], space["public"], space["default"]) == (
        "north",
        "North",
        True,
        True,
    )
    assert (oslo["entity"]["parent"], oslo["entity"]["metadata"]) == ("hq", {"since": "2020-01-31"})
    assert [link["type"] for link in oslo["relationships"]] == ["supplies"]
