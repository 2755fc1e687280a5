"""clawplane.toml: profiles that are defined in a file, prices, and memory."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from clawplane.adapter.memory import config as memory_config
from clawplane.adapter.prices import Price
from clawplane.adapter.profile import Profile, checked
from clawplane.core.errors import InvalidArgument, Misconfigured
from clawplane.core.files import read_text

_TABLES = ("profiles", "prices", "agents", "memory")
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")


class Config(msgspec.Struct):
    profiles: dict[str, Profile]
    prices: dict[str, Price]
    memory: memory_config.MemoryConfig


def read_config(path: Path | None, environ: Mapping[str, str]) -> Config:
    try:
        tables = tomllib.loads(read_text(path)) if path else {}
    except tomllib.TOMLDecodeError as error:
        raise Misconfigured(f"{path} is not valid TOML: {error}.") from None
    path, profiles, prices = path or Path(), tables.get("profiles", {}), tables.get("prices", {})
    for name in tables:
        if name not in _TABLES:
            raise Misconfigured(
                f"{path} has an unknown key {name!r}.",
                remedy='It may have [profiles.NAME], [prices."MODEL"], [agents.ID] and [memory].',
            )
    if not isinstance(profiles, dict):
        raise Misconfigured(f"{path}: write each profile as a table, [profiles.NAME].")
    if not isinstance(prices, dict):
        raise Misconfigured(f'{path}: write each price as a table, [prices."MODEL"].')
    return Config(
        {name: _profile(path, name, table, environ) for name, table in profiles.items()},
        {model: _price(path, model, table) for model, table in prices.items()},
        memory_config.read(path, tables, environ),
    )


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
    place = f"{path}, [profiles.{name}]"
    try:
        written = msgspec.structs.asdict(msgspec.convert(table, Profile))
        values = {key: _expand(key, value, environ) for key, value in written.items()}
        return checked(name, Profile(**values))
    except msgspec.ValidationError as error:
        keys = ", ".join(Profile.__struct_fields__)
        raise Misconfigured(
            f"{place}: {error}.", remedy=f"A profile has the keys {keys}."
        ) from None
    except InvalidArgument as error:
        raise Misconfigured(f"{place}: {error.message}", remedy=error.remedy) from None


def _expand(key: str, value: Any, environ: Mapping[str, str]) -> Any:
    """A value that is `$NAME` or `${NAME}` stands for that environment variable."""
    match = _VARIABLE.fullmatch(str(value).strip())
    if match is None:
        return value
    variable = match[1] or match[2]
    if not environ.get(variable):
        raise InvalidArgument(
            f"{key} is ${variable}, which is not set.", remedy="Set it in Clawplane's environment."
        )
    return environ[variable]
