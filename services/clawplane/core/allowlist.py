"""The only gateway methods that Clawplane will call, for anyone."""

from clawplane.core.errors import MethodNotAllowed

GATEWAY_METHODS = frozenset(
    {
        "agent.wait",
        "agents.create",
        "agents.delete",
        "agents.files.get",
        "agents.files.set",
        "agents.list",
        "agents.update",
        "agents.workspace.get",
        "chat.abort",
        "chat.history",
        "chat.send",
        "config.get",
        "config.patch",
        "config.set",
        "cron.add",
        "cron.list",
        "cron.remove",
        "cron.run",
        "cron.runs",
        "cron.scratch.get",
        "cron.scratch.set",
        "exec.approval.list",
        "exec.approval.resolve",
        "exec.approvals.get",
        "exec.approvals.set",
        "health",
        "models.list",
        "sessions.list",
        "sessions.patch",
        "sessions.preview",
        "sessions.reset",
        "sessions.subscribe",
        "sessions.usage",
        "skills.install",
        "skills.status",
        "skills.update",
        "status",
        "usage.cost",
        "usage.status",
    }
)
# The adapter stops runs with these. No caller gets them, as steering can also start one.
_OWN_METHODS = frozenset({"sessions.abort", "sessions.steer"})


def check_method(method: str, own: bool = False) -> None:
    if method not in GATEWAY_METHODS and not (own and method in _OWN_METHODS):
        raise MethodNotAllowed(
            f"The gateway method {method[:80]!r} is not on the allowlist.",
            remedy="Use one of: " + ", ".join(sorted(GATEWAY_METHODS)) + ".",
            field="method",
        )
