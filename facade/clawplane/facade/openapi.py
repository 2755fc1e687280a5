"""The OpenAPI document, made from the route table and the protos' descriptors."""

import re
from typing import Any

from clawplane.core.fields import Field, Kind, fields_of, flat_fields_of, words_of
from clawplane.core.version import version
from clawplane.facade.access import SESSION_COOKIE
from clawplane.facade.routes import ROUTES, STREAM_PATH, Envelope, Route
from clawplane.v1.error_pb2 import Error
from clawplane.v1.event_pb2 import EventFilter
from clawplane.v1.options_pb2 import Role

Schema = dict[str, Any]

_SCHEMAS: dict[Kind, Schema] = {
    Kind.STRING: {"type": "string"},
    Kind.BOOL: {"type": "boolean"},
    Kind.INTEGER: {"type": "integer"},
    Kind.NUMBER: {"type": "number"},
    Kind.TIME: {"type": "string", "format": "date-time"},
    Kind.JSON: {},
}


def document() -> Schema:
    paths: dict[str, Schema] = {}
    for route in ROUTES:
        operations = paths.setdefault(route.path.replace(":path", ""), {})
        operation, verb = _operation(route), route.verb.lower()
        operations[verb] = _merge(operations[verb], operation) if verb in operations else operation
    cursor = {"name": "Last-Event-ID", "in": "header", "schema": {"type": "integer"}}
    paths[STREAM_PATH] = {
        "get": {
            "operationId": "StreamEvents",
            "parameters": [*(_parameter(f, []) for f in fields_of(EventFilter.DESCRIPTOR)), cursor],
            "responses": _responses("text/event-stream", {"type": "string"}),
        }
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Clawplane", "version": version()},
        "paths": paths,
        "security": [{"bearer": []}, {"cookie": []}],
        "components": {
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "cookie": {"type": "apiKey", "in": "cookie", "name": SESSION_COOKIE},
            },
            "schemas": {"Error": _message(Error.DESCRIPTOR)},
        },
    }


def _operation(route: Route) -> Schema:
    rpc, in_path = route.rpc, re.findall(r"\{(\w+)", route.path)
    fields = flat_fields_of(rpc.request.DESCRIPTOR)
    has_body = route.verb in ("POST", "PUT")
    outside = [f for f in fields if not has_body or f.json_name in (*in_path, "profile")]
    answer = _message(rpc.response.DESCRIPTOR)
    flag, key = route.envelope.value
    if key:
        answer = {"type": "object", "properties": {key: answer}}
    if flag:
        answer["properties"][flag] = {"const": True}
    is_file = route.envelope is Envelope.FILE
    role = words_of(Role.DESCRIPTOR)[rpc.role]
    operation: Schema = {
        "operationId": rpc.name,
        "description": f"{rpc.service}.{rpc.name}, for the {role} role.",
        "parameters": [_parameter(field, in_path) for field in outside],
        "responses": _responses("image/*", {})
        if is_file
        else _responses("application/json", answer),
    }
    if has_body:
        body = _object([field for field in fields if field not in outside])
        operation["requestBody"] = {
            "required": not route.body_optional,
            "content": {"application/json": {"schema": body}},
        }
    return operation


def _merge(first: Schema, second: Schema) -> Schema:
    """Two routes on one path are one operation with two forms."""
    both = (first, second)
    answers = [form["responses"]["200"]["content"]["application/json"]["schema"] for form in both]
    return {
        "operationId": "Or".join(form["operationId"] for form in both),
        "description": " Or ".join(form["description"] for form in both),
        "parameters": list({p["name"]: p for form in both for p in form["parameters"]}.values()),
        "responses": _responses("application/json", {"anyOf": answers}),
    }


def _responses(media_type: str, schema: Schema) -> Schema:
    failure = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    return {
        "200": {"description": "Success", "content": {media_type: {"schema": schema}}},
        "default": {"description": "Failure", "content": failure},
    }


def _parameter(field: Field, in_path: list[str]) -> Schema:
    place = "path" if field.json_name in in_path else "query"
    return {
        "name": field.json_name,
        "in": place,
        "required": field.required,
        "schema": _field(field),
    }


def _message(descriptor: Any) -> Schema:
    fields = list(flat_fields_of(descriptor))
    return {} if any(field.json_form for field in fields) else _object(fields)


def _object(fields: list[Field]) -> Schema:
    schema: Schema = {"type": "object", "properties": {f.json_name: _field(f) for f in fields}}
    if required := [field.json_name for field in fields if field.required]:
        schema["required"] = required
    return schema


def _field(field: Field) -> Schema:
    if field.kind is Kind.MESSAGE:
        schema = _message(field.message)
    elif field.kind is Kind.ENUM:
        schema = {"type": "string", "enum": list(field.words.values())}
    else:
        schema = _SCHEMAS[field.kind]
    if field.repeated:
        return {"type": "array", "items": schema}
    return {"anyOf": [schema, {"type": "null"}]} if field.nullable else schema
