"""The fake gateway's config, agents, files, schedules and skills, with each protocol's quirks."""

import asyncio
import base64
import copy
import hashlib
import json
import uuid
from pathlib import Path

from tests.fakes.refusal import Refusal

FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md")
GROUPS = {"group:runtime": ["exec"], "group:web": ["web_fetch"], "group:fs": ["read", "write"]}
JOB_KEYS = {"name", "agentId", "description", "enabled", "deleteAfterRun", "schedule"} | {
    *("sessionKey", "sessionTarget", "wakeMode", "payload", "delivery")
}


def _hash(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class FakeManagement:
    def __init__(self, protocol, emit, home):
        self.state_dir = home / ".openclaw"
        self._v4, self._emit = protocol == 4, emit
        self._home = home
        exec_ = {"mode": "ask"} if self._v4 else {"security": "allowlist", "ask": "on-miss"}
        self.config = {
            "gateway": {"auth": {"token": "__OPENCLAW_REDACTED__"}},
            "agents": {"defaults": {"model": {"primary": "scripted/echo"}}},
            "tools": {"exec": exec_},
        }
        self._set_entries({"main": {}, "other": {}})
        self._apply()
        self.approvals = {"version": 1, "defaults": {}, "agents": {}}
        self.jobs = {}
        self.sessions = {}
        self._notes = {}
        self._deleted = set()

    @property
    def ids(self):
        return list(self._applied)

    def entries(self):
        agents = self.config["agents"]
        if self._v4:
            return copy.deepcopy(agents["entries"])
        return {e["id"]: {k: v for k, v in e.items() if k != "id"} for e in agents["list"]}

    def add_agent(self, agent_id, **entry):
        """As an edit of the config file would."""
        self._set_entries(self.entries() | {agent_id: entry})
        self._apply()

    def workspace(self, agent_id):
        default = self._home / ("workspace" if agent_id == "main" else f"workspace-{agent_id}")
        return Path(self._applied[agent_id].get("workspace", default))

    def tools(self, agent_id):
        denied = self._applied[agent_id].get("tools", {}).get("deny", ())
        return [tool for group, tools in GROUPS.items() if group not in denied for tool in tools]

    def asks(self, session_key):
        """Whether a command needs approval. The approvals file can only tighten the config."""
        agent_id = session_key.split(":")[1]
        session = self.sessions.get(session_key, {})
        if mode := session.get("permissionMode"):
            return mode != "full"
        if session.get("execSecurity") == "allowlist":
            return True
        own = self._applied[agent_id].get("tools", {}).get("exec") or self.config["tools"]["exec"]
        floor = self.approvals["agents"].get(agent_id, {}).get("security", "full")
        return (own.get("mode") or own["security"], floor) != ("full", "full")

    def _agents_list(self):
        agents = [
            {"id": id_, "workspace": str(self.workspace(id_))}
            | ({"name": e["name"]} if "name" in e else {})
            | {"model": e.get("model", {"primary": "scripted/echo"})}
            | ({"thinkingOptions": ["off"], "thinkingDefault": "off"} if self._v4 else {})
            for id_, e in self._applied.items()
        ]
        return {"defaultId": "main", "mainKey": "main", "agents": agents}

    def _agents_create(self, name, workspace):
        if name in self.entries():
            raise Refusal(f'agent "{name}" already exists')
        self._deleted.discard(name)
        Path(workspace).mkdir(parents=True, exist_ok=True)
        self._change(self.entries() | {name: {"name": name, "workspace": workspace}})
        return {"ok": True, "agentId": name, "name": name, "workspace": workspace}

    def _agents_update(self, agentId, name):
        entries = self.entries()
        entries[self._require(agentId)]["name"] = name
        self._change(entries)
        return {"ok": True, "agentId": agentId}

    def _agents_delete(self, agentId, deleteFiles=True):
        assert not deleteFiles
        entries = self.entries()
        del entries[self._require(agentId)]
        if self._v4:
            self._deleted.add(agentId)
            self.approvals["agents"].pop(agentId, None)
        self._change(entries)
        return {"ok": True, "agentId": agentId, "removedBindings": 0}

    def _agents_files_get(self, agentId, name):
        if name not in (*FILES, *(() if self._v4 else ("TOOLS.md", "HEARTBEAT.md"))):
            raise Refusal(f'unsupported file "{name}"')
        path = self.workspace(self._require(agentId)) / name
        file = {"name": name, "path": str(path), "missing": not path.exists()}
        if path.exists():
            file["content"] = path.read_text("utf-8")
        return {"agentId": agentId, "workspace": str(path.parent), "file": file}

    def _agents_files_set(self, agentId, name, content):
        path = Path(self._agents_files_get(agentId, name)["file"]["path"])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, "utf-8")
        return {"ok": True, **self._agents_files_get(agentId, name)}

    def _agents_workspace_get(self, agentId, path):
        assert self._v4
        file = (self.workspace(agentId) / path).resolve()
        if not (file.is_relative_to(self.workspace(agentId)) and file.is_file()):
            raise Refusal("workspace file not found")
        return {
            "file": {"encoding": "base64", "content": base64.b64encode(file.read_bytes()).decode()}
        }

    def _config_get(self):
        snapshot = {"path": str(self.state_dir / "openclaw.json"), "exists": True, "valid": True}
        snapshot |= {
            "raw": json.dumps(self.config) if self._v4 else None,
            "hash": _hash(self.config),
        }
        if self._v4:
            snapshot |= {
                "configRevisionHash": _hash(self.entries()),
                "appliedConfigHash": _hash(self._applied),
            }
        return snapshot | {"sourceConfig": self.config, "config": {**self.config, "filledIn": True}}

    def _config_set(self, raw, baseHash):
        config = json.loads(raw)
        if baseHash != _hash(self.config):
            raise Refusal("config changed since last load; re-run config.get and retry")
        if "filledIn" in config or ("list" if self._v4 else "entries") in config["agents"]:
            raise Refusal("invalid config")
        self.config = config
        self._change(self.entries())
        return {"ok": True}

    def _exec_approvals_get(self):
        return {"exists": True, "hash": _hash(self.approvals), "file": self.approvals}

    def _exec_approvals_set(self, file, baseHash):
        if baseHash != _hash(self.approvals):
            raise Refusal(
                "exec approvals changed since last load; re-run exec.approvals.get and retry"
            )
        if self._deleted & file["agents"].keys():
            raise Refusal(
                "Exec approvals cannot be changed while agent deletion is in progress",
                "UNAVAILABLE",
            )
        self.approvals = file
        return self._exec_approvals_get()

    def _models_list(self):
        return {"models": [{"id": "echo", "name": "Echo", "provider": "scripted"}]}

    def _sessions_patch(self, key, **fields):
        if fields.keys() & ({"execSecurity", "execAsk"} if self._v4 else {"permissionMode"}):
            raise Refusal("invalid sessions.patch params")
        entry = self.sessions.get(key, {}) | fields
        self.sessions[key] = {name: value for name, value in entry.items() if value is not None}
        return {"ok": True, "key": key, "entry": self.sessions[key]}

    def _cron_list(self, includeDisabled=False, offset=0):
        jobs = [job for job in self.jobs.values() if includeDisabled or job["enabled"]]
        for id_ in self.ids if self._v4 and includeDisabled else ():
            jobs.append({"id": f"beat-{id_}", "agentId": id_, "declarationKey": f"heartbeat:{id_}"})
        more = len(jobs) > offset + 3  # far smaller pages than a real gateway's
        return {
            "jobs": jobs[offset : offset + 3],
            "hasMore": more,
            "nextOffset": offset + 3 if more else None,
        }

    def _cron_add(self, **job):
        if job.keys() - JOB_KEYS or job["schedule"]["kind"] not in ("at", "every", "cron"):
            raise Refusal("invalid cron.add params")
        id_ = str(uuid.uuid4())
        self.jobs[id_] = {"enabled": True, **job, "id": id_, "createdAtMs": 1, "state": {}}
        self._emit("cron", {"jobId": id_, "action": "added"})
        return self.jobs[id_]

    def _cron_run(self, id, mode):  # noqa: A002
        self._emit("cron", {"jobId": self.jobs[id]["id"], "action": "finished", "status": "ok"})
        return {"ok": True, "enqueued": True}

    def _cron_remove(self, id):  # noqa: A002
        if id not in self.jobs and self._v4:
            kind = "UNAVAILABLE" if id.startswith("beat-") else "INVALID_REQUEST"
            raise Refusal(
                "cannot be removed", kind, code="CRON_JOB_NOT_FOUND" * (kind != "UNAVAILABLE")
            )
        return {"ok": True, "removed": self.jobs.pop(id, None) is not None}

    def _cron_scratch_get(self, id):  # noqa: A002
        return {"scratch": self._notes.get(id) and {"content": self._notes[id]}}

    def _cron_scratch_set(self, id, content):  # noqa: A002
        self._notes[id] = content
        return {"ok": True}

    def _skills_status(self, agentId):
        workspace, managed = self.workspace(self._require(agentId)), self.state_dir / "skills"
        allowed = self._applied[agentId].get("skills")
        skills = [
            {
                "name": file.parent.name,
                "skillKey": file.parent.name,
                "source": source,
                "baseDir": str(file.parent),
                "disabled": self.config.get("skills", {}).get(file.parent.name)
                == {"enabled": False},
                "blockedByAgentFilter": allowed is not None and file.parent.name not in allowed,
            }
            for source, root in (
                ("openclaw-workspace", workspace / "skills"),
                ("openclaw-managed", managed),
            )
            for file in root.glob("*/SKILL.md")
        ]
        return {"workspaceDir": str(workspace), "managedSkillsDir": str(managed), "skills": skills}

    def _skills_update(self, skillKey, **settings):
        self.config.setdefault("skills", {})[skillKey] = {
            key: "__OPENCLAW_REDACTED__" if key == "apiKey" else value
            for key, value in settings.items()
        }
        return {"ok": True, "skillKey": skillKey, "config": settings}

    def _skills_install(self, name, installId, timeoutMs=None, agentId=None):
        if bool(agentId) != self._v4:
            raise Refusal(
                "Pass agentId to select a configured agent." if self._v4 else "invalid params"
            )
        raise Refusal(f"Skill not found: {name}", "UNAVAILABLE")

    def _require(self, agent_id):
        if agent_id not in self._applied:
            raise Refusal(f'agent "{agent_id}" not found')
        return agent_id

    def _set_entries(self, entries):
        if self._v4:
            self.config["agents"]["entries"] = entries
        else:
            self.config["agents"]["list"] = [{"id": id_, **entry} for id_, entry in entries.items()]

    def _change(self, entries):
        """Protocol 4 answers a write before it obeys it."""
        self._set_entries(entries)
        if self._v4:
            asyncio.get_running_loop().call_later(0.02, self._apply)
        else:
            self._apply()

    def _apply(self):
        self._applied = self.entries()
        if self._v4:
            self._emit("config.changed", {"hash": _hash(self.config)})
