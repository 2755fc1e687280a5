"""The fake gateway's agents. They answer the scripted model's markers as real gateways do."""

import asyncio
import re
import time
import unicodedata
import uuid
from collections import defaultdict
from dataclasses import dataclass, field

from tests.clients import text_of
from tests.fakes import model
from tests.fakes.refusal import Refusal

_USAGE = {"input": 100, "output": 10, "cacheRead": 0, "cacheWrite": 0}
_SPENT = {"model": "echo", "provider": "scripted", "usage": {**_USAGE, "cost": {"total": 0}}}
_REJECTED = "LLM request failed: provider rejected the request schema or tool payload."


def now_ms():
    return time.time_ns() // 1_000_000


@dataclass(eq=False)
class _Run:
    id: str
    key: str
    text: str = ""
    prompts: list = field(default_factory=list)
    task: asyncio.Task = None


class FakeAgents:
    def __init__(self, protocol, emit, management):
        self.management = management
        self.ran_command = False
        self.pauses = {"": 0.004, "slow": 0.5, "long": 0.02}  # between chunks, by marker
        self.unanswered = set()  # methods that take effect, but get no response
        self.histories = defaultdict(list)
        self._v4 = protocol == 4
        self._emit = emit
        self._runs = {}
        self._waits = {}  # what agent.wait says of ended runs
        self._pending = {}
        self.decisions = {}
        self._tasks = set()

    async def forget_runs(self):
        while tasks := [task for task in self._tasks if not task.done()]:  # more may come meanwhile
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        self._runs, self._waits, self._pending = {}, {}, {}

    def call(self, method, params):
        name = "_" + method.replace(".", "_")
        handler = getattr(self, name, None) or getattr(self.management, name, None)
        if handler is None:
            raise Refusal(f"unknown method: {method}")
        payload = handler(**params)
        return None if method in self.unanswered else payload

    def _chat_send(self, sessionKey, message, idempotencyKey, deliver=False, attachments=()):
        key = (sessionKey if ":" in sessionKey else f"agent:main:{sessionKey}").lower()
        if (agent := key.split(":")[1]) not in self.management.ids:
            raise Refusal(f'Agent "{agent}" no longer exists in configuration')
        if message in ("stop", "/stop"):
            return self._chat_abort(key)
        if message == "/new":
            self.histories.pop(key, None)
            self._chat(_Run(idempotencyKey, key, "New session started."), "final")
            return {"runId": idempotencyKey, "status": "started"}
        if idempotencyKey in self._runs or idempotencyKey in self._waits:
            status = "in_flight" if idempotencyKey in self._runs else "ok"
            return {"runId": idempotencyKey, "status": status}
        run = _Run(idempotencyKey, key, prompts=[(idempotencyKey, message)])
        if busy := self._active(key):
            busy[0].prompts += run.prompts
            self._waits[run.id] = {"status": "ok"}
            self._chat(run, "final")
        else:
            self._begin(run)
        return {"runId": run.id, "status": "started"}

    def start_by_itself(self, key, message):
        """As its cron does. `chat.abort` does not reach such a run."""
        self._begin(_Run("its-own", key, prompts=[("its-own", message)]))

    def ask(self, approval_id, request):
        """Returns the future decision."""
        times = {"createdAtMs": now_ms(), "expiresAtMs": now_ms() + 1_800_000}
        approval = {"id": approval_id, "request": request, **times}
        answer = asyncio.get_running_loop().create_future()
        self._pending[approval_id] = approval, answer
        self._emit("exec.approval.requested", approval)
        return answer

    def replay(self, key, message, reply):
        """A whole exchange at once, as if another client had held it."""
        run = _Run(uuid.uuid4().hex, key)
        self._agent(run, "lifecycle", phase="start")
        self._record(run, "user", message, {}, idempotencyKey=f"{run.id}:user")
        run.text = reply
        self._record(run, "assistant", reply, stopReason="stop", **_SPENT)
        self._chat(run, "final")

    def _sessions_abort(self, key, runId):
        stopped = self._v4 and self._chat_abort(key, runId, spared=None)["aborted"]
        return {"ok": True, "abortedRunId": runId if stopped else None}

    def _sessions_steer(self, key, message):
        interrupted = self._chat_abort(key, spared=None)["aborted"]
        return {**self._chat_send(key, message, "steered"), "interruptedActiveRun": interrupted}

    def _chat_abort(self, sessionKey, runId=None, spared="its-own"):
        reached = (run for run in self._active(sessionKey) if run.id != spared)
        stopped = [run for run in reached if runId in (None, run.id)]
        for run in stopped:
            run.task.cancel()
            for id_, (approval, _) in list(self._pending.items()):
                if approval["request"].get("runId") == run.id:
                    self._exec_approval_resolve(id_, "deny")
            abort = {"aborted": True, "runId": run.id}
            self._record(run, "assistant", run.text, stopReason="stop", openclawAbort=abort)
            waited = {"status": "error", "error": "aborted"} if self._v4 else {"status": "timeout"}
            self._end(run, "aborted", waited, stopReason="rpc")
            self._agent(run, "lifecycle", phase="end")
            self._agent(run, "lifecycle", phase="error" if self._v4 else "end")
        return {"ok": True, "aborted": bool(stopped), "runIds": [run.id for run in stopped]}

    def _agent_wait(self, runId, timeoutMs):
        return {"runId": runId, **self._waits.get(runId, {"status": "timeout"})}

    def _chat_history(self, sessionKey, limit=200, maxChars=8000):
        def cut(message):
            if isinstance(content := message["content"], str):
                return message
            return {
                **message,
                "content": [{**b, "text": b.get("text", "")[:maxChars]} for b in content],
            }

        messages = list(map(cut, self.histories.get(sessionKey, [])[-limit:]))
        history = {"sessionKey": sessionKey, "messages": messages}
        if self._v4 and (active := self._active(sessionKey)):
            history["inFlightRun"] = {"runId": active[0].id, "text": active[0].text}
        return history

    def _sessions_list(self, search="", limit=100, agentId="", offset=0, **_):
        settings = self.management.sessions
        rows = [
            {
                "key": key,
                "updatedAt": max((m["timestamp"] for m in self.histories.get(key, ())), default=1),
                "hasActiveRun": bool(self._active(key)),
                **{k: v for k, v in settings.get(key, {}).items() if not k.startswith("exec")},
            }
            for key in {**self.histories, **settings}
            if search in key and agentId in ("", key.split(":")[1])
        ]
        rows = rows[offset:]
        return {"ts": now_ms(), "sessions": rows[:limit], "hasMore": len(rows) > limit}

    def _sessions_preview(self, keys, limit, maxChars):
        def items(key):
            said = self.histories.get(key, [])[-limit:]
            return [{"role": m["role"], "text": text_of(m)[:maxChars]} for m in said]

        return {"previews": [{"key": key, "items": items(key)} for key in keys]}

    def _sessions_reset(self, key):
        self.histories.pop(key, None)
        self._emit("sessions.changed", {"sessionKey": key, "reason": "reset"})
        return {"ok": True, "key": key}

    def _exec_approval_list(self):
        return [approval for approval, _ in self._pending.values()]

    def _exec_approval_resolve(self, id, decision):  # noqa: A002
        if id in self.decisions:
            if self.decisions[id] != decision:
                raise Refusal("approval already resolved", reason="APPROVAL_ALREADY_RESOLVED")
            return {"ok": True}
        if id not in self._pending:
            raise Refusal("unknown or expired approval id", reason="APPROVAL_NOT_FOUND")
        approval, answer = self._pending.pop(id)
        self.decisions[id] = decision
        self.ran_command |= decision != "deny"
        resolved = {"id": id, "decision": decision, "ts": now_ms(), "request": approval["request"]}
        self._emit("exec.approval.resolved", resolved)
        if not answer.done():
            answer.set_result(decision)
        return {"ok": True}

    def _active(self, key):
        return [run for run in self._runs.values() if run.key == key]

    def _begin(self, run):
        self._runs[run.id] = run
        run.task = self._spawn(self._play(run))

    def _spawn(self, work):
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _play(self, run):
        await asyncio.sleep(0)
        if not self._v4:
            if run.key in self.histories and not run.id.startswith("exec-approval-followup"):
                early = {"role": "user", "content": run.prompts[0][1], "timestamp": now_ms()}
                self._emit("session.message", {"sessionKey": run.key, "message": early})
            self._agent(run, "lifecycle", phase="start")
        for sender, prompt in run.prompts:  # more may be added meanwhile
            steered = {"steerTargetRunId": run.id} if sender != run.id else {}
            tidied = unicodedata.normalize("NFC", prompt).replace("\r\n", "\n").replace("  ", " ")
            self._record(run, "user", tidied, steered, idempotencyKey=f"{sender}:user")
            if self._v4 and not steered:
                self._agent(run, "lifecycle", phase="start")
            marker = model.marker_of(prompt)
            if marker == "hang":
                await asyncio.Future()
            if marker in ("reject", "cut"):
                self._reject(run)
                return
            if marker == "tools":
                chunks = [" ".join(["Tools:", *self.management.tools(run.key.split(":")[1])])]
            elif marker == "say":
                chunks = model.said_in(prompt)
            elif marker == "recall":
                said = [(m["role"], text_of(m)) for m in self.histories[run.key]]
                chunks = model.plan(said, []).chunks
            else:
                chunks = await self._exec(run) if marker == "exec" else model.CHUNKS[marker]
            before = run.text + ("\n\n" if run.text and self._v4 else "")
            for count in range(1, len(chunks) + 1):
                await asyncio.sleep(self.pauses.get(marker, 0) if count > 1 else 0)
                text = before + "".join(chunks[:count]).rstrip()
                delta, run.text = text[len(run.text) :], text
                self._agent(run, "assistant", text=text, delta=delta)
                self._chat(run, "delta", **({"deltaText": delta} if self._v4 else {}))
            said = "".join(chunks)
            if self._v4 and (files := re.findall(r"(?m)^MEDIA:(.*)", said)):
                self._agent(run, "assistant", text=run.text, delta="", mediaUrls=files)
            reported = self._record(run, "assistant", said, stopReason="stop", **_SPENT)
        self._agent(run, "lifecycle", phase="end")
        self._end(run, "final", {"status": "ok"})
        if not self._v4:
            self._emit("session.message", reported)

    def _reject(self, run):
        self._record(run, "assistant", "", stopReason="error", errorMessage=_REJECTED)
        self._agent(run, "lifecycle", phase="error")
        waited = {"status": "error", "error": _REJECTED} if self._v4 else {"status": "ok"}
        self._end(run, "error", waited, errorMessage=_REJECTED)
        if self._v4:
            self._chat(run, "error", errorMessage=f"Agent failed before reply: {_REJECTED}")

    async def _exec(self, run):
        agent_id = run.key.split(":")[1]
        if "exec" not in self.management.tools(agent_id):
            return ["Tool said: Tool exec not found"]
        if not self.management.asks(run.key):
            self.ran_command = True
            return ["Tool said: (no output)"]
        call = {"name": "exec", "toolCallId": "call1"}
        if "@aside" in run.prompts[0][1]:
            run.text = model.ASIDE
            if self._v4:
                self._agent(run, "item", kind="preamble", phase="end", progressText=run.text)
        said = [{"type": "text", "text": run.text}] * (not self._v4)
        content = [*said, {"type": "toolCall", "id": "call1"}]
        self._record(run, "assistant", "", content=content, stopReason="toolUse", **_SPENT)
        self._agent(run, "tool", phase="start", args={"command": model.COMMAND}, **call)
        request = {"command": model.COMMAND, "agentId": agent_id, "sessionKey": run.key}
        if self._v4:
            request |= {"runId": run.id, "allowedDecisions": ["allow-once", "deny"]}
        else:
            request |= {"allowedDecisions": ["allow-once", "allow-always", "deny"]}
        approval_id = f"approval-of-{run.id}"
        answer = self.ask(approval_id, request)
        if self._v4:
            chunks = ["Tool said: ", "Exec denied" if await answer == "deny" else "(no output)"]
        else:
            chunks = []
            self._spawn(self._follow_up(run.key, approval_id, answer))
        self._agent(run, "tool", phase="result", isError=False, **call)
        return chunks

    async def _follow_up(self, key, approval_id, answer):
        outcome = "did not run" if await answer == "deny" else "has completed"
        await asyncio.sleep(0.01)
        prompt = f"An async command {outcome}.\nExec (gateway id={approval_id}, code 0)"
        run_id = f"exec-approval-followup:{approval_id}"
        self._begin(_Run(run_id, key, prompts=[(run_id, prompt)]))

    def _end(self, run, state, waited, **fields):
        del self._runs[run.id]
        self._waits[run.id] = waited
        self._chat(run, state, **fields)

    def _record(self, run, role, text, marks=None, **fields):
        """Adds to the history, and reports it to subscribers when the protocol does."""
        provenance = {"id": uuid.uuid4().hex[:8]}
        message = {"role": role, "content": [{"type": "text", "text": text}], **fields}
        if not self._v4:
            message.pop("idempotencyKey", None)
        elif role == "user":
            message["content"] = text
            provenance |= marks
        else:
            provenance["runId"] = run.id
        message |= {"timestamp": now_ms(), "__openclaw": provenance}
        self.histories[run.key].append(message)
        reported = {"sessionKey": run.key, "message": message, "messageId": provenance["id"]}
        if self._v4 or fields.get("stopReason") != "stop":
            self._emit("session.message", reported)
        return reported

    def _agent(self, run, stream, **data):
        self._emit(
            "agent", {"runId": run.id, "sessionKey": run.key, "stream": stream, "data": data}
        )

    def _chat(self, run, state, **fields):
        if text := re.sub(r"(?m)^MEDIA:.*", "", run.text):  # only its messages keep these
            content = [{"type": "text", "text": text}]
            fields["message"] = {"role": "assistant", "content": content, "timestamp": now_ms()}
        self._emit("chat", {"runId": run.id, "sessionKey": run.key, "state": state, **fields})
