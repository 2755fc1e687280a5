import pytest

from clawplane.adapter.config import read_config
from clawplane.core.errors import Misconfigured
from tests.managed import project

# A lobu.toml with every table that Lobu has.
LOBU = """\
[agents.depot]
name = "Depot desk"
dir = "./agents/depot"

[[agents.depot.providers]]
id = "openai"
model = "gpt-4.1-mini"
key = "$OPENAI_API_KEY"

[[agents.depot.connections]]
type = "slack"
config = { botToken = "$DEPOT_BOT_TOKEN", signingSecret = "$DEPOT_SIGNING_SECRET" }

[agents.depot.skills.mcp.stock]
url = "https://stock.example.com/mcp"
headers = { Authorization = "Bearer ${env:STOCK_TOKEN}" }

[agents.depot.network]
allowed = ["api.github.com", "*.carrier.example"]
denied = ["billing.carrier.example"]

[agents.depot.tools]
pre_approved = ["/mcp/stock/tools/reserve_item"]

[[agents.depot.schedules]]
id = "late-parcels"
cron = "30 7 * * 1-5"
timezone = "Europe/Oslo"
task = "List the parcels that missed yesterday's pickup."
deliver_to = "slack:depot-slack:C0123ABCD"

[memory.owletto]
enabled = true
org = "north-depot"
"""
SKILL = """\
---
name: track
description: Tracks parcels.
network:
  allow: [track.example]
mcpServers:
  track: {command: ./serve, args: [--quiet], env: {KEY: $STOCK_TOKEN}}
---
Ask the server.
"""
DOTENV = "OPENAI_API_KEY=sk-1\nDEPOT_BOT_TOKEN=b\nDEPOT_SIGNING_SECRET=s\nexport STOCK_TOKEN='t'\n"
URL = "http://127.0.0.1:9"


def read(folder, text, files=(), environ=(), windows=False):
    for name, content in {"lobu.toml": text, **dict(files)}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        saved = {"encoding": "utf-8-sig", "newline": "\r\n"} if windows else {}
        (folder / name).write_text(content, **saved)
    return read_config(folder / "lobu.toml", dict(environ))


@pytest.mark.parametrize("windows", [False, True])
def test_a_lobu_project_loads_unchanged(tmp_path, windows):
    files = {".env": DOTENV, "agents/depot/SOUL.md": "Be brief.\n", "skills/track/SKILL.md": SKILL}
    files |= {"skills/track/.env": "Hidden", "skills/track/lib/a.txt": "A"}
    environ = {"WORKER_ALLOWED_DOMAINS": ".pypi.example, b.example", "OPENAI_API_KEY": "sk-2"}

    config = read(tmp_path, LOBU, files, environ, windows)

    agent = config.managed.agents["depot"]
    granted, provider = agent.granted, agent.granted.providers["openai"]
    assert (list(config.profiles), config.managed.notices) == (["managed"], [])
    assert (provider.url, provider.key) == ("https://api.openai.com/v1", "sk-2")
    assert granted.allowed_hosts == [
        *("api.github.com", "*.carrier.example", ".pypi.example", "b.example", "track.example")
    ]
    assert granted.servers["stock"].headers == {"Authorization": "Bearer t"}
    assert granted.servers["track"].command == [f"{tmp_path}/skills/track/serve", "--quiet"]
    assert (agent.name, agent.identity["SOUL.md"]) == ("Depot desk", "Be brief.\n")
    assert [file.path.removeprefix(".agents/skills/track/") for file in agent.skills] == [
        *("SKILL.md", "lib/a.txt")
    ]
    assert agent.skills[0].content.decode() == SKILL
    assert config.chats.schedules[0].agent == "managed/depot"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (project(URL, '[agents.desk.worker]\nnix_packages = ["jq"]'), "nix_packages is not"),
        (project(URL, provider='id = "a"\nsecret_ref = "secret://a"'), "secret_ref is not"),
        ('[agents.a]\n[[agents.a.providers]]\nid = "odd"', "odd is not used: it needs a base_url"),
        ('[agents.a]\n[[agents.a.providers]]\nid = "claude"', "it has no key"),
        (project(URL, '[agents.desk.tools]\ndenied = ["Read(./a)"]'), "Read(./a) in its"),
        (project(URL, '[agents.desk.tools]\ndenied = ["mcp__typo__*"]'), "mcp__typo__* in its"),
        ("[agents.a]", "a cannot run: it has no provider"),
        (project(URL).replace('name = "Desk"', 'dir = "typo"'), "there is no folder"),
        ('[agents.a]\nruntime = "demo/main"\nnetwork.allowed = ["a.b"]', "network is not used"),
    ],
)
def test_what_is_not_done_is_named(tmp_path, text, words):
    assert words in " ".join(read(tmp_path, text).managed.notices)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (
            '[agents.desk.network]\nallow = ["a.b"]',
            "[agents.desk.network]: Object contains unknown",
        ),
        ('[agents.desk.network]\nallowed = ["https://a.b"]', "'https://a.b' is no pattern"),
        ('[agents.desk.tools]\npre_approved = ["/mcp/no/tools/a"]', "pre_approved has"),
        ('[agents.desk.skills.mcp.a]\ntype = "sse"', "a sse server has a url"),
        ('[agents.desk.skills.mcp.clawplane]\nurl = "http://a"', "no id for a server"),
        ('[agents.desk.skills.mcp.a]\nurl = "http://a"\nheaders.A = "${env:NO}"', "$NO, which is"),
        ('[agents.desk.skills.mcp.a]\nurl = "http://a"\noauth.client_id = "a"', "needs auth_url"),
        ('[[agents.desk.providers]]\nid = "openai"\nmodel = "a"\nkey = "$NO"', "$NO, which is not"),
        ('[profiles.managed]\nkind = "demo"', "the profile managed is"),
        ("[agents.Big]", "no id for an agent"),
        ("[managed]\nidle_minutes = 0", "idle_minutes"),
    ],
)
def test_a_mistake_is_refused_by_name(tmp_path, more, words):
    with pytest.raises(Misconfigured) as raised:
        read(tmp_path, project(URL, more))

    assert words in raised.value.message


@pytest.mark.parametrize("host", ["*", "*.com", "10.0.0.1", "localhost"])
def test_a_skill_cannot_open_the_network_wide(tmp_path, host):
    skill = {"skills/a/SKILL.md": SKILL.replace("track.example", repr(host))}

    with pytest.raises(Misconfigured, match="a skill cannot allow"):
        read(tmp_path, project(URL), skill, {"STOCK_TOKEN": "t"})


def test_other_names_for_our_tools_are_understood(tmp_path):
    more = '[agents.desk.tools]\ndenied = ["Bash(*)", "exec", "mcp__owletto__save*", "mcp__*"]'

    managed = read(tmp_path, project(URL, more)).managed

    wanted = ["Bash", "Bash", "mcp__clawplane__save*", "mcp__*"]
    assert (managed.agents["desk"].granted.tools.denied, managed.notices) == (wanted, [])
