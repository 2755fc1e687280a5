// A profile's agents. In a large fleet, rows are drawn only while they are near the screen.

import { Pencil, Settings2, Trash2 } from "lucide-preact";
import { memo } from "preact/compat";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Agent } from "../api/schema";
import { oneLine, plural } from "../format";
import { agentPath, chatPath } from "../paths";
import { lastWords } from "../state/fleet";
import { Avatar, Badge, Time } from "../ui/marks";
import { Menu } from "../ui/menu";
import { mayDelete, mayRename, remove, rename } from "./changes";

interface Props {
  agents: Agent[];
  /** How many rows the page has above these. */
  above: number;
  /** Last words that the log does not have, by agent. */
  earlier?: Map<string, string | undefined>;
}

const BATCH = 5;
const AT_ONCE = 15;

export function Rows({ agents, above, earlier }: Props) {
  const starts = Array.from({ length: Math.ceil(agents.length / BATCH) }, (_, n) => n * BATCH);
  return (
    <div class="list">
      {starts.map((n) => (
        <Batch key={n} agents={agents.slice(n, n + BATCH)} above={above + n} earlier={earlier} />
      ))}
    </div>
  );
}

function Batch({ agents, above, earlier }: Props) {
  const [near, setNear] = useState(false);
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    const element = list.current;
    if (!element) return;
    const observer = new IntersectionObserver(
      (entries) => setNear(!!entries.at(-1)?.isIntersecting || element.matches(":focus-within")),
      { root: element.closest(".scroll"), rootMargin: "500px" },
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return (
    <ul ref={list} class="agent-rows" style={{ "--rows": agents.length }}>
      {(near || above < AT_ONCE) &&
        agents.map((agent) => (
          <Row key={agent.agentId} agent={agent} earlier={earlier?.get(agent.agentId)} />
        ))}
    </ul>
  );
}

const Row = memo(({ agent, earlier }: { agent: Agent; earlier?: string }) => {
  const { lastRun, pendingApprovals, state } = agent;
  const failed = lastRun?.state === "failed" || lastRun?.state === "interrupted";
  const active = state === "running" || state === "waiting";
  const unattended = /:(schedule-|cron:|subagent:)/.test(lastRun?.sessionKey ?? "");
  const latest = chatPath({ ...agent, sessionKey: lastRun?.sessionKey ?? agent.sessionKey });
  return (
    <li class="line agent-row">
      <Avatar agent={agent} />
      <a class="name cut" href={unattended && !active ? chatPath(agent) : latest}>
        {agent.name}
      </a>
      <a class={`words cut ${failed ? "bad" : "muted"}`} href={latest} tabIndex={-1}>
        {oneLine(lastWords(agent) || earlier || "") || <span class="faint">No messages yet</span>}
      </a>
      <span class="state">
        {pendingApprovals > 0 ? (
          <Badge state="waiting">{plural(pendingApprovals, "approval")}</Badge>
        ) : (
          state !== "idle" && <Badge state={state} />
        )}
      </span>
      <span class="when">{!active && agent.lastActiveAt && <Time at={agent.lastActiveAt} />}</span>
      <Menu label={`Actions for ${agent.name}`} choices={() => choicesFor(agent)} />
    </li>
  );
});

function choicesFor(agent: Agent) {
  return [
    { label: "Settings", icon: Settings2, href: agentPath(agent, "/settings") },
    mayRename(agent) && { label: "Rename…", icon: Pencil, choose: () => rename(agent) },
    mayDelete(agent) && {
      label: "Delete…",
      icon: Trash2,
      danger: true,
      choose: () => remove(agent),
    },
  ];
}
