"""The config file's connections and schedules, with Lobu's keys, and its `[channels]` table."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from clawplane.adapter.config_values import Table, agent_tables, at, checked_url, convert, expand
from clawplane.core import chats
from clawplane.core.errors import InvalidArgument
from clawplane.v1 import schedule_pb2
from clawplane.v1.channel_config_pb2 import ChannelConfig, ConnectionConfig
from clawplane.v1.schedule_pb2 import SetScheduleRequest

_Name = Annotated[str, msgspec.Meta(pattern="^[A-Za-z0-9][A-Za-z0-9_-]*$")]
_SECRETS = {
    "slack": ("botToken", "appToken", "signingSecret"),
    "telegram": ("botToken", "secretToken"),
    "whatsapp": ("accessToken", "appSecret", "verifyToken"),
}
_OTHER_KEYS = {
    "slack": ("mode",),
    "telegram": ("mode", "publicUrl"),
    "whatsapp": ("phoneNumberId",),
}
_ID_LISTS = ("allowFrom", "approvers")
_COMMON_KEYS = (*_ID_LISTS, "apiUrl")
# What each mode needs. The first that has it all is the default.
_MODES: dict[str, dict[str, tuple[str, ...]]] = {
    "slack": {"socket": ("botToken", "appToken"), "webhook": ("botToken", "signingSecret")},
    "telegram": {"polling": ("botToken",), "webhook": ("botToken",)},
    "whatsapp": {"webhook": ("accessToken", "phoneNumberId", "appSecret", "verifyToken")},
}
_OVERLAPS = {
    "queue": schedule_pb2.OVERLAP_QUEUE,
    "skip": schedule_pb2.OVERLAP_SKIP,
    "allow": schedule_pb2.OVERLAP_ALLOW,
}
_ALERTS = "webhook:alerts:url"


class _Connection(msgspec.Struct, forbid_unknown_fields=True):
    type: Literal["slack", "telegram", "whatsapp"]
    name: _Name = ""
    config: dict[str, str | int | list[str | int]] = {}


class _Schedule(msgspec.Struct, forbid_unknown_fields=True):
    id: _Name
    cron: str
    task: Annotated[str, msgspec.Meta(pattern=r"\S")]
    timezone: str = "UTC"
    enabled: bool = True
    deliver_to: str = ""
    approver: str = ""
    concurrency: Literal["queue", "skip", "allow"] = "queue"


class _Agent(msgspec.Struct):
    """Its other keys are checked with its memory."""

    runtime: str = ""
    connections: list[Table] = []
    schedules: list[Table] = []
    default_schedule_channel: str = ""


class _Webhook(msgspec.Struct, forbid_unknown_fields=True):
    url: str
    secret: str


class _Channels(msgspec.Struct, forbid_unknown_fields=True):
    approvals_to: str = ""
    alerts_to: str | list[str] = []
    alerts_webhook: Table | None = None


class Chats(NamedTuple):
    channels: ChannelConfig
    schedules: list[SetScheduleRequest]

    @property
    def names(self) -> list[str]:
        return [f"{c.platform}:{c.id}" for c in self.channels.connections if c.agent]


def read(path: Path, tables: Mapping[str, Any], environ: Mapping[str, str]) -> Chats:
    found, reader = Chats(ChannelConfig(), []), _Reader(environ)
    agents = {
        name: convert(table, _Agent, f"{path}, [agents.{name}]")
        for name, table in agent_tables(path, tables).items()
    }
    for name, agent in agents.items():
        address = found.channels.agents[name] = (agent.runtime or f"managed/{name}").lower()
        place = f"{path}, [[agents.{name}.connections]]"
        with at(place):
            if address.endswith("/*") and (agent.connections or agent.schedules):
                raise InvalidArgument(
                    "runtime must be one agent here.", remedy="Write profile/agentId."
                )
            for table in agent.connections:
                made = reader.connection(name, address, convert(table, _Connection, place))
                _check_apart(made, found.channels)
                found.channels.connections.append(made)
    reader.names = found.names
    for name, agent in agents.items():
        with at(place := f"{path}, [[agents.{name}.schedules]]"):
            for table in agent.schedules:
                asked = reader.schedule(name, agent, convert(table, _Schedule, place))
                if any(other.id == asked.id for other in found.schedules):
                    raise InvalidArgument(f"two have the id {table['id']!r}.", remedy="Rename one.")
                asked.agent = found.channels.agents[name]
                found.schedules.append(asked)
    with at(place := f"{path}, [channels]"):
        reader.destinations(
            convert(tables.get("channels", {}), _Channels, place), found.channels, place
        )
    return found


class _Reader:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self.names: list[str] = []
        self._environ = environ

    def connection(self, agent_id: str, address: str, table: _Connection) -> ConnectionConfig:
        platform, config = table.type, table.config
        keys = (*_SECRETS[platform], *_OTHER_KEYS[platform], *_COMMON_KEYS)
        if unknown := next((key for key in config if key not in keys), None):
            remedy = f"For {platform} it can have the keys {', '.join(keys)}."
            raise InvalidArgument(f"config has an unknown key {unknown!r}.", remedy=remedy)
        lists = {key: list(self._ids(key, config.get(key, []), platform)) for key in _ID_LISTS}
        values = {key: self._word(key, value) for key, value in config.items() if key not in lists}
        id_ = "-".join(filter(None, (agent_id, platform, table.name))).lower()
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", id_):
            raise InvalidArgument(
                f"{id_!r} is no id for a connection.",
                remedy="Use only letters, digits and - in the agent's id.",
            )
        if platform == "telegram" and not re.fullmatch(r"[\w:.-]*", values.get("botToken", "")):
            raise InvalidArgument("botToken is not one.", remedy="Copy it from BotFather.")
        return ConnectionConfig(
            id=id_,
            platform=platform,
            mode=_mode(platform, values),
            agent=address,
            secrets={key: values[key] for key in _SECRETS[platform] if key in values},
            api_url=checked_url("apiUrl", values.get("apiUrl", "")),
            public_url=checked_url("publicUrl", values.get("publicUrl", "")).rstrip("/"),
            phone_number_id=values.get("phoneNumberId", ""),
            allow_from=lists["allowFrom"],
            approvers=lists["approvers"],
        )

    def schedule(self, agent_id: str, agent: _Agent, table: _Schedule) -> SetScheduleRequest:
        id_ = f"{chats.FILE_SCHEDULE}{agent_id}_{table.id}"
        if not re.fullmatch(r"[\w-]{1,64}", id_, re.A):
            raise InvalidArgument(
                f"{id_!r} is no id for a schedule.",
                remedy="Keep it to 64 letters, digits, - and _.",
            )
        return SetScheduleRequest(
            id=id_,
            name=table.id,
            message=table.task,
            timing=schedule_pb2.Timing(cron=table.cron, timezone=table.timezone),
            enabled=table.enabled,
            overlap=_OVERLAPS[table.concurrency],
            deliver_to=self._chat("deliver_to", table.deliver_to or agent.default_schedule_channel),
            approver=self._chat("approver", table.approver),
        )

    def destinations(self, table: _Channels, config: ChannelConfig, place: str) -> None:
        config.approvals_to = self._chat("approvals_to", table.approvals_to)
        asked_on = config.approvals_to and chats.Chat.parse(config.approvals_to).connection
        if any(c.id == asked_on and not c.approvers for c in config.connections):
            raise InvalidArgument(
                f"approvals_to is on {asked_on}, which has no approvers.",
                remedy="Add some to its config.",
            )
        written = [table.alerts_to] if isinstance(table.alerts_to, str) else table.alerts_to
        config.alerts_to.extend(self._chat("alerts_to", text) for text in written if text)
        if table.alerts_webhook is not None:
            hook = convert(table.alerts_webhook, _Webhook, f"{place}, alerts_webhook")
            url = checked_url("url", self._word("url", hook.url))
            secret = self._word("secret", hook.secret)
            try:
                chats.webhook_key(secret)
            except ValueError:
                raise InvalidArgument(
                    "secret is not Base64 after whsec_.", remedy="Copy it again."
                ) from None
            config.connections.add(
                id="alerts", platform="webhook", api_url=url, secrets={"secret": secret, "url": url}
            )
            config.alerts_to.append(_ALERTS)

    def _chat(self, key: str, text: str) -> str:
        return text and chats.checked(self._word(key, text), self.names, key)

    def _word(self, key: str, value: object) -> str:
        text = str(expand(key, value, self._environ)).strip()
        if isinstance(value, list) or not re.fullmatch(r"[!-#%-~][!-~]*", text):
            remedy = "Give one value with no spaces in it, or $NAME for a variable."
            raise InvalidArgument(f"{key} is {'not valid' if text else 'empty'}.", remedy=remedy)
        return text

    def _ids(self, key: str, value: object, platform: str) -> Iterator[str]:
        """A list, or one text with commas, as a variable has it."""
        for item in value if isinstance(value, list) else [value]:
            texts = map(str.strip, str(expand(key, item, self._environ)).split(","))
            yield from (_person_id(key, text, platform) for text in texts if text)


def _person_id(key: str, text: str, platform: str) -> str:
    is_phone = platform == "whatsapp" and re.fullmatch(r"\+?[\d\s().-]+", text)
    id_ = re.sub(r"\D", "", text) if is_phone else text
    pattern = r"\d+" if platform == "telegram" else r"[\w.-]+"
    if not re.fullmatch(pattern, id_, re.A) and (key, id_) != ("allowFrom", "*"):
        remedy = "Use their id, which `clawplane channels` shows once they have written."
        raise InvalidArgument(f"{key} has {text!r}, which is no id.", remedy=remedy)
    return id_


def _mode(platform: str, values: Mapping[str, str]) -> str:
    modes, mode = _MODES[platform], values.get("mode", "auto").replace("events", "webhook")
    if mode == "auto":
        whole = (name for name, keys in modes.items() if all(key in values for key in keys))
        mode = next(whole, next(iter(modes)))
    if mode not in modes:
        raise InvalidArgument(f"mode is {mode!r}.", remedy=f"Use {' or '.join(modes)}.")
    if missing := next((key for key in modes[mode] if key not in values), None):
        raise InvalidArgument(
            f"config lacks {missing}.", remedy="docs/channels.md says where to find it."
        )
    has_webhook = "publicUrl" in values or "secretToken" in values
    if (platform, mode) == ("telegram", "webhook") and not has_webhook:
        remedy = "Give publicUrl, or the secretToken that you have registered the webhook with."
        raise InvalidArgument("config lacks publicUrl, which a webhook needs.", remedy=remedy)
    return mode


def _check_apart(new: ConnectionConfig, config: ChannelConfig) -> None:
    def account(connection: ConnectionConfig) -> tuple[str, str]:
        bot = connection.phone_number_id or connection.secrets.get("botToken", "")
        return connection.api_url, bot

    for other in config.connections:
        if other.id == new.id:
            raise InvalidArgument(
                f"two connections have the id {new.id}.", remedy="Give one a name."
            )
        if account(other) == account(new):
            raise InvalidArgument(
                f"{new.id} has the same bot as {other.id}.", remedy="Give each a bot of its own."
            )
