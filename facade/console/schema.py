"""Prints the HTTP API as TypeScript, so that `tsc` checks the console against the protos."""

import json
from collections.abc import Iterator
from typing import Any

from clawplane.core.documents import BODIES, GATEWAY_EVENT
from clawplane.core.fields import Field, Kind, fields_of, flat_fields_of
from clawplane.facade.routes import ROUTES

_TYPES = {
    Kind.STRING: "string",
    Kind.TIME: "string",
    Kind.BOOL: "boolean",
    Kind.INTEGER: "number",
    Kind.NUMBER: "number",
    Kind.JSON: "unknown",
}


class Schema:
    def __init__(self) -> None:
        self._messages: dict[str, Any] = {}

    def lines(self) -> Iterator[str]:
        yield "export interface Routes {"
        routes = {f"{route.verb} {route.path.replace(':path', '')}": route for route in ROUTES}
        for name, route in routes.items():
            both = (self._name(kind.DESCRIPTOR) for kind in (route.request, route.rpc.response))
            yield '  "{}": {{ request: {}; response: {} }};'.format(name, *both)
        yield "}\nexport type OwnEvent ="
        for name, body in BODIES.items():
            if name != GATEWAY_EVENT:
                yield f'  | ({{ type: "{name}" }} & {self._name(body.DESCRIPTOR)})'
        written: set[str] = set()
        while left := sorted(self._messages.keys() - written):
            written.update(left)
            for name in left:
                yield from self._interface(name, self._messages[name])

    def _name(self, message: Any) -> str:
        name: str = message.full_name.removeprefix("clawplane.v1.").replace(".", "")
        self._messages[name] = message
        return name

    def _interface(self, name: str, message: Any) -> Iterator[str]:
        clears = any(field.null_keys for field in fields_of(message))
        yield f"export interface {name} {{"
        for field in flat_fields_of(message):
            if not field.json_form:
                null = " | null" * (field.nullable or (clears and field.has_presence))
                mark = "?" * _is_optional(name, field)
                yield f"  {field.json_name}{mark}: {self._type(field, name)}{null};"
        yield "}"

    def _type(self, field: Field, owner: str) -> str:
        if field.kind is Kind.ENUM:
            one = f"({' | '.join(map(json.dumps, field.words.values()))})"
        else:
            one = _TYPES.get(field.kind) or self._name(field.message)
        if field.kind is Kind.MESSAGE and owner.endswith("Request"):
            one = f"Partial<{one}>"
        return one + "[]" * field.repeated


def _is_optional(owner: str, field: Field) -> bool:
    if owner.endswith("Request"):
        return not field.required
    always = field.kind is Kind.TIME or (field.kind is Kind.MESSAGE and owner.endswith("Response"))
    return field.has_presence and not (field.nullable or always)


if __name__ == "__main__":
    print(*Schema().lines(), sep="\n")
