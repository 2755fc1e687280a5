"""How a managed agent's sandbox is laid out inside, which its worker and its config agree on."""

WORKSPACE, HOME, CONTEXT = "/workspace", "/home/agent", "/context"
# In the context: the gateway's config, and the folder that is copied into the workspace.
CONFIG_FILE, COPIED = "openclaw.json", "workspace"
# In the workspace. It is replaced at each start, unlike `skills`, which is the agent's own.
SKILLS = ".agents/skills"
GATEWAY_PORT = 18789
