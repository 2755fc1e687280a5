"""How agents and sessions are named."""

from collections.abc import Mapping

from clawplane.core.errors import InvalidArgument, NotFound

ALL_PROFILES = "*"
# Starts a job's id, and so the id of each of its runs.
JOB_PREFIX = "job-"
UNOWNED_SESSIONS = ("global", "unknown")


def split_address(profile: str, address: str) -> tuple[str, str]:
    """Returns the profile and agent id that a request means, where `address` may hold both."""
    named, slash, agent_id = address.partition("/")
    if not slash:
        return profile, address
    if not named or not agent_id:
        raise InvalidArgument("An agent's address is profile/agentId.", field="agentId")
    if profile not in ("", ALL_PROFILES, named):
        raise InvalidArgument(
            f"agentId names the profile {named!r}, but profile is {profile!r}.", field="agentId"
        )
    return named, agent_id


def one_profile(profile: str) -> str:
    """A condition's value for a profile that may be `*`."""
    return "" if profile == ALL_PROFILES else profile


def session_key(agent_id: str, name: str = "main") -> str:
    return f"agent:{agent_id}:{name}"


def agent_of(key: str) -> str:
    """The agent that a session key names, in lower case as gateways compare it; else empty."""
    parts = key.lower().split(":", 2)
    return parts[1] if len(parts) == 3 and parts[0] == "agent" else ""


def stored_key(key: str, agent_id: str) -> str:
    """A session key as the log holds it, for a filter. A short one needs its agent."""
    if not key or agent_of(key) or key in UNOWNED_SESSIONS:
        return key.lower()
    if not agent_id:
        raise InvalidArgument(
            "sessionKey must be agent:<agentId>:<name>, or come with an agentId.",
            field="sessionKey",
        )
    return session_key(agent_id, key).lower()


def unknown_profile(name: str, known: list[str]) -> NotFound:
    return NotFound(
        f"There is no profile {name!r}.", remedy=f"Use one of: {', '.join(known)}.", field="profile"
    )


def scopes_of(profile: str, agent_id: str) -> tuple[str, ...]:
    """What a budget or a hold may be set for, the widest first."""
    return ALL_PROFILES, profile, f"{profile}/{agent_id}"


def first_in_scope(reasons: Mapping[str, str], profile: str, agent_id: str) -> str:
    return next((reasons[scope] for scope in scopes_of(profile, agent_id) if scope in reasons), "")
