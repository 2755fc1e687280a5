"""Reads from a document only what places it, so that most payloads are never built in memory."""

import msgspec

from clawplane.core.addresses import agent_of
from clawplane.core.openclaw import Shape
from clawplane.core.ring import Scope

TEXT_STREAMS = ("assistant", "thinking")
LAST_STATES = ("final", "error", "aborted")


class About(Shape):
    run_id: str | None = None
    session_key: str | None = None
    run_session_key: str | None = None
    agent_id: str | None = None
    # Events that we do not know use these names for anything.
    key: object = None
    stream: object = None
    state: object = None
    reason: object = None


class _Heading(Shape):
    type: str
    profile: str
    as_of: str
    event: str = ""
    recovered: bool = False
    imported: bool = False


class Entry(_Heading):
    payload: About = msgspec.field(default_factory=About)

    def scope(self) -> Scope:
        about = self.payload
        session = about.session_key or about.key or about.run_session_key
        return scope_of(
            self, session if isinstance(session, str) else "", about.agent_id, about.run_id
        )


class _Envelope(_Heading):
    payload: msgspec.Raw = msgspec.Raw(b"null")


_decode_entry = msgspec.json.Decoder(Entry).decode
_decode_envelope = msgspec.json.Decoder(_Envelope).decode


def read_entry(document: bytes) -> Entry:
    try:
        return _decode_entry(document)
    except msgspec.ValidationError:  # a payload of another shape is about no agent
        bare = _decode_envelope(document)
        return Entry(bare.type, bare.profile, bare.as_of, bare.event, bare.recovered, bare.imported)


def payload_of(document: bytes) -> msgspec.Raw:
    return _decode_envelope(document).payload


def scope_of(entry: Entry, session_key: str, agent_id: str | None, run_id: str | None) -> Scope:
    agent_id = (agent_id or agent_of(session_key)).lower()
    return Scope(entry.type, entry.profile, agent_id, session_key.lower(), run_id or "")
