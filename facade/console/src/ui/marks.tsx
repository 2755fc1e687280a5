// Small things that stand for a state, a time, an agent or a command.

import { capital, duration, moment } from "../format";
import { chatPath } from "../paths";
import { hueOf } from "../state/avatars";
import { minute, now } from "../state/clock";
import { findAgent, type Named } from "../state/fleet";
import { CopyButton } from "./buttons";

const TONES = {
  busy: ["running", "working", "connecting", "returning", "starting", "busy"],
  good: ["connected", "done", "ran", "allowed", "returned", "ready", "sent"],
  warn: ["waiting", "pending", "reconnecting", "late", "unknown", "warning", "paused"],
  bad: ["error", "failed", "missed", "denied", "exceeded", "undelivered", "interrupted"],
  off: ["offline", "stopped", "disabled", "cancelled", "expired", "skipped"],
};
// What a terminal would obey and a page would not show: controls, and marks that reorder text.
const UNSEEN = /((?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u;

export function toneOf(state: string): string {
  return Object.entries(TONES).find(([, states]) => states.includes(state))?.[0] ?? "";
}

export function Badge({ state, children }: { state: string; children?: string }) {
  return <span class={`badge ${toneOf(state)}`}>{children ?? capital(state)}</span>;
}

export function Time({ at }: { at: string | number }) {
  minute.value;
  const ago = now() - new Date(at).getTime();
  const span = duration(Math.abs(ago), 1);
  const soon = Math.abs(ago) < 60_000;
  const words = ago > -2000 ? (soon ? "just now" : `${span} ago`) : `in ${soon ? "<1m" : span}`;
  return (
    <time
      dateTime={new Date(at).toISOString()}
      onPointerEnter={(event) => event.currentTarget.setAttribute("title", moment(at))}
    >
      {words}
    </time>
  );
}

export function Avatar({ agent }: { agent: Named & { name?: string } }) {
  const words = (agent.name || agent.agentId).match(/[\p{L}\p{N}]+/gu) ?? [];
  const initials = words.slice(0, 2).map((word) => Array.from(word)[0]);
  return (
    <span class="avatar" aria-hidden="true" style={{ "--hue": hueOf(agent) }}>
      {initials.join("").toUpperCase()}
    </span>
  );
}

export function agentName(agent: Named): string {
  return findAgent(agent)?.name ?? agent.agentId;
}

export function AgentLink({ agent }: { agent: Named & { sessionKey?: string } }) {
  return (
    <a class="agent" href={chatPath(agent)}>
      <Avatar agent={findAgent(agent) ?? agent} />
      <span class="cut">
        {agentName(agent)} <span class="faint">{agent.profile}</span>
      </span>
    </a>
  );
}

/** Shows every character, as someone may be about to run it. */
export function Command({ text }: { text: string }) {
  const code = (mark: string) => mark.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return (
    <div class="command">
      <pre>
        {text.split(UNSEEN).map((piece, n) => (n % 2 ? <mark>U+{code(piece)}</mark> : piece))}
      </pre>
      <CopyButton text={text} label="Copy the command" />
    </div>
  );
}
