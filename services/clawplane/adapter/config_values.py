"""Reads the config file's tables and values. An error names the place, the key and the remedy."""

import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec

from clawplane.core.errors import InvalidArgument, Misconfigured, NotFound
from clawplane.core.files import read_text

T = TypeVar("T")
Table = dict[str, Any]

_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")


def convert(value: object, shape: type[T], place: str, others: Sequence[str] = ()) -> T:
    """`others` are keys that the table may have too, which are read elsewhere."""
    if others and isinstance(value, dict):
        value = {key: item for key, item in value.items() if key not in others}
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        keys = ", ".join((*getattr(shape, "__struct_encode_fields__", ()), *others))
        remedy = f"It can have the keys {keys}." if keys else "Write it as the docs show."
        raise Misconfigured(f"{place}: {error}.", remedy=remedy) from None


def agent_tables(path: Path, tables: Mapping[str, Any]) -> dict[str, Table]:
    return convert(tables.get("agents", {}), dict[str, Table], f"{path}, [agents]")


def expand(key: str, value: Any, environ: Mapping[str, str]) -> Any:
    """A value that is `$NAME` or `${NAME}` stands for that environment variable."""
    match = _VARIABLE.fullmatch(str(value).strip())
    if match is None:
        return value
    variable = match[1] or match[2]
    if not environ.get(variable):
        raise InvalidArgument(
            f"{key} is ${variable}, which is not set.",
            remedy="Set it in Clawplane's environment, or in a .env beside the config file.",
        )
    return environ[variable]


def checked_url(key: str, text: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(text)
        if not text or (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
            return text
    raise InvalidArgument(f"{key} is no URL.", remedy="Start it with http:// or https://.")


def header_value(key: str, text: str) -> str:
    if not (text.strip().isascii() and text.strip().isprintable()):
        raise InvalidArgument(f"{key} must be one line of ASCII, as it travels in a header.")
    return text.strip()


@contextmanager
def at(place: str) -> Iterator[None]:
    try:
        yield
    except (InvalidArgument, NotFound) as error:
        raise Misconfigured(f"{place}: {error.message}", remedy=error.remedy) from None


def folder_in(root: Path, name: str) -> Path | None:
    """None if there is none. Path's own methods raise for some names."""
    folder = root / os.path.expanduser(name)  # noqa: PTH111
    return folder if os.path.isdir(folder) else None  # noqa: PTH112


def read_dotenv(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    from dotenv import dotenv_values

    values = dotenv_values(stream=io.StringIO(read_text(path)), interpolate=False)
    return {name: value for name, value in values.items() if value}
