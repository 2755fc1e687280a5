"""Prints the gRPC reference: the public RPCs and what they carry, with the protos' comments.

Standard input is a descriptor set that includes source information.
"""

import sys
from collections.abc import Iterator
from typing import Any

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet

from clawplane.core.fields import words_of
from clawplane.core.rpcs import RPCS, Rpc
from clawplane.v1 import error_pb2, options_pb2

_PACKAGE = "clawplane.v1."
# The fields of a descriptor that hold named things.
_MEMBERS = ("service", "method", "message_type", "nested_type", "enum_type", "field", "value")
_OPENING = """# gRPC reference

`make protos` writes this page from the protos' comments. [gRPC](grpc.md) says how to connect.
A request's `profile` is the default profile when it is empty, unless its comment says otherwise."""


def read_comments(files: FileDescriptorSet) -> dict[str, str]:
    """By full name. An enum's value is under its enum."""
    comments = {}

    def walk(node: Any, name: str, path: tuple[int, ...], found: dict[Any, str]) -> None:
        comments[name] = " ".join(found.get(path, "").split()).replace("|", r"\|")
        for field in (field for field in node.DESCRIPTOR.fields if field.name in _MEMBERS):
            for n, member in enumerate(getattr(node, field.name)):
                walk(member, f"{name}.{member.name}", (*path, field.number, n), found)

    for file in files.file:
        found = {tuple(one.path): one.leading_comments for one in file.source_code_info.location}
        walk(file, file.package, (), found)
    return comments


class Reference:
    def __init__(self, comments: dict[str, str]) -> None:
        self._comments = comments
        self._types: dict[str, Any] = {}

    def blocks(self) -> Iterator[str]:
        yield _OPENING
        public = [rpc for rpc in RPCS.values() if rpc.public]
        for service in sorted({rpc.service for rpc in public}):
            yield from (f"## {service.removeprefix(_PACKAGE)}", self._comments[service])
            rows = (self._rpc(rpc) for rpc in public if rpc.service == service)
            yield _table(("RPC", "Answer", "Role", "Does"), rows)
        self._link(error_pb2.Error.DESCRIPTOR)
        written: dict[str, list[str]] = {}
        while left := self._types.keys() - written.keys():
            written |= {name: list(self._definition(name)) for name in left}
        yield "## Types"
        for name in sorted(written):
            yield from written[name]

    def _rpc(self, rpc: Rpc) -> tuple[str, ...]:
        return (
            f"[{rpc.name}]({_anchor(self._name(rpc.request.DESCRIPTOR))})",
            "stream " * rpc.streams_responses + self._link(rpc.response.DESCRIPTOR),
            words_of(options_pb2.Role.DESCRIPTOR)[rpc.role],
            self._comments[f"{rpc.service}.{rpc.name}"],
        )

    def _definition(self, name: str) -> Iterator[str]:
        kind, full = self._types[name], _PACKAGE + name
        yield from (f"### {name}", self._comments[full])
        if hasattr(kind, "values"):
            values = ((f"`{v.name}`", self._comments[f"{full}.{v.name}"]) for v in kind.values)
            yield _table(("Value", "Meaning"), values)
        elif kind.fields:
            yield _table(("Field", "Type", "Meaning"), map(self._field, kind.fields))

    def _field(self, field: Any) -> tuple[str, ...]:
        required = "Required. " * field.GetOptions().Extensions[options_pb2.required]
        return f"`{field.name}`", self._type(field), required + self._comments[field.full_name]

    def _type(self, field: Any) -> str:
        kind = field.message_type or field.enum_type
        if field.message_type and kind.GetOptions().map_entry:
            return "map of {} to {}".format(*map(self._type, kind.fields))
        plain = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
        one: str = self._link(kind) if kind else plain
        return f"repeated {one}" if field.is_repeated else one

    def _link(self, kind: Any) -> str:
        if not kind.full_name.startswith(_PACKAGE):
            return str(kind.name)
        return f"[{(name := self._name(kind))}]({_anchor(name)})"

    def _name(self, kind: Any) -> str:
        name: str = kind.full_name.removeprefix(_PACKAGE)
        self._types[name] = kind
        return name


def _anchor(name: str) -> str:
    return "#" + name.replace(".", "").lower()


def _table(heads: tuple[str, ...], rows: Iterator[tuple[str, ...]]) -> str:
    lines = (heads, ("---",) * len(heads), *rows)
    return "\n".join(f"| {' | '.join(cell.strip() for cell in line)} |" for line in lines)


if __name__ == "__main__":
    comments = read_comments(FileDescriptorSet.FromString(sys.stdin.buffer.read()))
    print(*filter(None, Reference(comments).blocks()), sep="\n\n")
