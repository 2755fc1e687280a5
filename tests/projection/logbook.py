"""A log and its read models in memory, written to as the adapter would."""

import itertools
import json
import sqlite3

from clawplane.core import codec
from clawplane.core.documents import gateway_document, own_document
from clawplane.core.openclaw import chat_message
from clawplane.projection import approvals, runs, store, transcripts, turns
from clawplane.projection.compaction import Compactor
from clawplane.projection.writer import Writer
from clawplane.v1.approval_pb2 import ListApprovalsRequest
from clawplane.v1.event_pb2 import RunStarted, RuntimeProfiles
from clawplane.v1.log_pb2 import AppendRequest, ListMessagesRequest
from clawplane.v1.turn_pb2 import ListTurnsRequest

SESSION = "agent:main:main"


def own(body, profile="a"):
    return own_document(profile, body)


def started(run_id, message="Hi", session=SESSION, profile="a"):
    return own(RunStarted(run_id=run_id, session_key=session, message=message), profile)


def event(name, payload, profile="a", recovered=False):
    return gateway_document(profile, name, payload, None, "epoch", recovered)


def chat(run_id, state, text="", session=SESSION, profile="a", recovered=False, **fields):
    if text:
        fields["message"] = chat_message("assistant", text, 0)
    payload = {"runId": run_id, "sessionKey": session, "state": state, **fields}
    return event("chat", payload, profile, recovered)


def agent(run_id, stream, session=SESSION, **data):
    return event("agent", {"runId": run_id, "sessionKey": session, "stream": stream, "data": data})


class Logbook:
    def __init__(self):
        self.db = sqlite3.connect(":memory:", isolation_level=None)
        for script in store.MIGRATIONS:
            self.db.executescript(script)
        self._batches = itertools.count(1)
        self.restart()
        self.append(own(RuntimeProfiles(names=["a", "b"], default="a"), ""))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.db.close()

    def restart(self):
        self.writer = Writer(self.db)

    def append(self, *documents):
        """Returns the positions of the repeats."""
        request = AppendRequest(source="test", batch=next(self._batches), documents=documents)
        return self.writer.append(request).repeats

    def compact(self):
        compactor = Compactor()
        return 1 + sum(iter(lambda: compactor.step(self.db), False))

    def events(self, kind=None):
        rows = self.db.execute("SELECT document FROM events ORDER BY id")
        documents = (json.loads(document) for (document,) in rows)
        return [d for d in documents if kind in (None, d["type"], d.get("event"))]

    def run(self, run_id, profile="a"):
        return codec.to_json(runs.require(self.db, profile, run_id).run)

    def approvals(self):
        return codec.to_json(approvals.list_approvals(self.db, ListApprovalsRequest()))["approvals"]

    def transcript(self, session=SESSION, profile="a"):
        request = ListMessagesRequest(profile=profile, session_key=session, limit=1000)
        return [(m.role, m.text) for m in transcripts.list_messages(self.db, request).messages]

    def turns(self, **query):
        request = ListTurnsRequest(profile="a", session_key=SESSION, **query)
        return codec.to_json(turns.list_turns(self.db, request))

    def read_models(self):
        return {
            name: self.db.execute(f"SELECT * FROM {name}").fetchall() for name in store.READ_MODELS
        }
