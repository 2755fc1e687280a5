"""What a sandbox is told: OpenClaw's config, and the agent's instructions. Neither has a secret."""

import msgspec

from clawplane.adapter.direct.questions import WAIT_SECONDS
from clawplane.adapter.managed.config import Definition
from clawplane.adapter.managed.providers import Model
from clawplane.core import tool_policy
from clawplane.core.openclaw import Json
from clawplane.core.sandbox.walls import PLACEHOLDER, PROXY_URL, own_hosts
from clawplane.core.workspaces import CONFIG_FILE, COPIED, GATEWAY_PORT, WORKSPACE
from clawplane.v1.worker_pb2 import WorkResponse

# OpenClaw's own tools, by Lobu's names. Its others start work that would outlive the run.
_TOOLS = {
    "Read": ("read",),
    "Write": ("write",),
    "Edit": ("edit",),
    tool_policy.SHELL: ("exec", "process"),
    "WebFetch": ("web_fetch",),
}
_NATIVE_MEMORY = ("memory_search", "memory_get")
# An approval's wait, and then the call's.
_MCP_MS = (WAIT_SECONDS + 700) * 1000

_INSTRUCTIONS = f"""
## Where you are

You are in a sandbox. Your files stay in {WORKSPACE} between conversations, and those that the
user sends are in {WORKSPACE}/input. To send the user a file from there, write a line `MEDIA:PATH`.

Your only way to the network is the proxy in `https_proxy`. You may reach: {{allowed}}. If it
answers 403, it has refused that host: `curl http://HOST/` shows why. Tell the user, and do not look
for a way around it.
"""


def order_for(agent: Definition, gateway_token: str, native_memory: bool) -> WorkResponse.Start:
    allowed = ", ".join(agent.granted.allowed_hosts) or "no host at all"
    texts = dict(agent.identity)
    texts["AGENTS.md"] += _INSTRUCTIONS.format(allowed=allowed)
    if not texts["IDENTITY.md"].strip():
        texts["IDENTITY.md"] = f"You are {agent.name}. {agent.description}\n"
    order = WorkResponse.Start(
        context=agent.skills, own_hosts=own_hosts(agent.granted.allowed_hosts)
    )
    for name, text in texts.items():
        order.context.add(path=name, content=text.encode())
    for file in order.context:
        file.path = f"{COPIED}/{file.path}"
    config = _config(agent, gateway_token, native_memory)
    order.context.add(path=CONFIG_FILE, content=msgspec.json.encode(config))
    return order


def _config(agent: Definition, gateway_token: str, native_memory: bool) -> Json:
    policy = agent.granted.tools
    tools = [tool for name in _TOOLS if tool_policy.offers(policy, name) for tool in _TOOLS[name]]
    first, *others = (f"plane-{model.provider}/{model.id}" for model in agent.models)
    servers = (tool_policy.OWN_SERVER, *agent.granted.servers)
    return {
        "gateway": {
            "mode": "local",
            "bind": "loopback",
            "port": GATEWAY_PORT,
            "auth": {"mode": "token", "token": gateway_token},
            "controlUi": {"enabled": False},
        },
        "discovery": {"mdns": {"mode": "off"}},
        "update": {"checkOnStart": False},
        "telemetry": {"enabled": False},
        "browser": {"enabled": False},
        "cron": {"enabled": False},
        "logging": {"file": "/tmp/openclaw.log"},
        "plugins": {
            "allow": ["memory-core"],
            "slots": {"memory": "memory-core" if native_memory else "none"},
        },
        "skills": {"allowBundled": ["none"]},
        "models": {
            "mode": "replace",
            "catalogRefresh": {"enabled": False},
            "providers": {f"plane-{model.provider}": _provider(model) for model in agent.models},
        },
        "agents": {
            "defaults": {
                "model": {"primary": first, "fallbacks": others},
                "workspace": WORKSPACE,
                "skipBootstrap": True,
                "heartbeat": {"every": "0m"},
            }
        },
        "tools": {
            "allow": [*tools, *_NATIVE_MEMORY * native_memory, "bundle-mcp"],
            "deny": ["apply_patch"] * ("edit" not in tools),  # it comes with `write`
            "toolSearch": False,
            "fs": {"workspaceOnly": True},
            "elevated": {"enabled": False},
            "web": {"fetch": {"useTrustedEnvProxy": True}},
            "exec": {
                "host": "gateway",
                "mode": "full" if tool_policy.runs_anything(policy) else "ask",
                "safeBins": [],
                "notifyOnExit": False,
            },
        },
        "mcp": {"servers": {name: _server(name) for name in servers}},
    }


def _provider(model: Model) -> Json:
    entry: Json = {"id": model.id, "name": model.id, "input": ["text", "image"]}
    entry |= {"contextWindow": model.context_window, "maxTokens": model.max_tokens}
    # It cannot tell the provider by the URL. The key tells the proxy whose call it is.
    compat = {
        "supportsPromptCacheKey": True,
        "supportsStore": False,
        "supportsDeveloperRole": False,
    }
    limit = {
        "maxTokensField": "max_completion_tokens" if model.provider == "openai" else "max_tokens"
    }
    return {
        "baseUrl": f"{PROXY_URL}/models/{model.provider}",
        "apiKey": PLACEHOLDER,
        "api": "anthropic-messages" if model.anthropic else "openai-completions",
        "models": [entry | {"reasoning": model.reasoning, "compat": compat | limit}],
    }


def _server(name: str) -> Json:
    return {
        "url": f"{PROXY_URL}/mcp/{name}",
        "transport": "streamable-http",
        "requestTimeoutMs": _MCP_MS,
    }
