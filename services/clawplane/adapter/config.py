"""clawplane.toml: profiles that are defined in a file, prices, memory, chats and managed agents."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from clawplane.adapter import channel_config
from clawplane.adapter.config_values import at, convert, expand, read_dotenv
from clawplane.adapter.managed import config as managed_config
from clawplane.adapter.memory import config as memory_config
from clawplane.adapter.prices import Price
from clawplane.adapter.profile import Profile, checked
from clawplane.core.errors import Misconfigured
from clawplane.core.files import read_text

_TABLES = ("profiles", "prices", "agents", "memory", "channels", "managed")


class Config(msgspec.Struct):
    profiles: dict[str, Profile]
    prices: dict[str, Price]
    memory: memory_config.MemoryConfig
    chats: channel_config.Chats
    managed: managed_config.ManagedConfig


def read_config(path: Path | None, environ: Mapping[str, str]) -> Config:
    try:
        tables = tomllib.loads(read_text(path)) if path else {}
    except (ValueError, RecursionError) as error:
        raise Misconfigured(f"{path} is not valid TOML: {error}.") from None
    environ = {**(read_dotenv(path.with_name(".env")) if path else {}), **environ}
    path, profiles, prices = path or Path(), tables.get("profiles", {}), tables.get("prices", {})
    for name in tables:
        if name not in _TABLES:
            raise Misconfigured(
                f"{path} has an unknown key {name!r}.",
                remedy='It may have [profiles.NAME], [prices."MODEL"], [agents.ID], [memory],'
                " [channels] and [managed].",
            )
    if not isinstance(profiles, dict):
        raise Misconfigured(f"{path}: write each profile as a table, [profiles.NAME].")
    if not isinstance(prices, dict):
        raise Misconfigured(f'{path}: write each price as a table, [prices."MODEL"].')
    config = Config(
        {name: _profile(path, name, table, environ) for name, table in profiles.items()},
        {model: _price(path, model, table) for model, table in prices.items()},
        memory_config.read(path, tables, environ),
        channel_config.read(path, tables, environ),
        managed_config.read(path, tables, environ),
    )
    if config.managed.agents:
        if (name := managed_config.PROFILE) in profiles:
            message = f"{path}: the profile {name} is that of the agents that have no runtime."
            raise Misconfigured(message, remedy="Give yours another name.")
        config.profiles[name] = Profile(name)
    return config


def _price(path: Path, model: str, table: object) -> Price:
    try:
        return msgspec.convert(table, Price)
    except msgspec.ValidationError as error:
        raise Misconfigured(
            f'{path}, [prices."{model}"]: {error}.',
            remedy="A price has the numbers input and output, and may have cache_read and"
            " cache_write, in dollars for a million tokens. Quote a model's name if it has a dot.",
        ) from None


def _profile(path: Path, name: str, table: object, environ: Mapping[str, str]) -> Profile:
    with at(place := f"{path}, [profiles.{name}]"):
        written = msgspec.structs.asdict(convert(table, Profile, place))
        return checked(name, Profile(**{k: expand(k, v, environ) for k, v in written.items()}))
