"""Well-formed documents with one part made odd."""

import copy
import json

# None is a host that could be dialled.
VALUES = (
    *(None, True, 0, -1, 1.5, 2**31, 2**63, -(2**63) - 1, 10**30, 1e308),
    *("", " ", "*", "\x00", "\ud800", "İ\n\u202e😀", "a b/../c:d", "%s'\"{", "é " * 3000),
    *([], [None], [[]], ["a b", 1], {}, {"": None}, {"a b": {"c": []}}),
)
_GONE = object()


def places(document, path=()):
    if isinstance(document, dict | list):
        for key in document if isinstance(document, dict) else range(min(2, len(document))):
            yield (*path, key)
            yield from places(document[key], (*path, key))


def changed(document, chance, values=VALUES):
    document = copy.deepcopy(document)
    if found := list(places(document)):
        *above, last = chance.choice(found)
        holder = document
        for key in above:
            holder = holder[key]
        if (value := chance.choice((*values, _GONE))) is _GONE:
            del holder[last]
        else:
            holder[last] = value
    return document


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_toml(k)} = {as_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    return json.dumps("" if value is None else value, ensure_ascii=False)
