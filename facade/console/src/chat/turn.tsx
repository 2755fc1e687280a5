// One message, and all that came of it.

import { useSignal } from "@preact/signals";
import {
  Brain,
  ChevronRight,
  Download,
  Info,
  type LucideIcon,
  RotateCcw,
  Wrench,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { memo } from "preact/compat";
import type { Delta } from "../api/events";
import { intent, withQuery } from "../api/http";
import type { Part, PartTool } from "../api/schema";
import { count, dollars, oneLine, tokensOf } from "../format";
import { ApprovalCard } from "../inbox/approval";
import { Starting } from "../managed/starting";
import { findProfile } from "../state/fleet";
import { can } from "../state/link";
import { showsThinking, showsTools } from "../state/stored";
import { CopyButton } from "../ui/buttons";
import { Code, Markdown } from "../ui/markdown";
import { Time } from "../ui/marks";
import { Picture } from "../ui/picture";
import { Problem } from "../ui/states";
import { MAY_HAVE_ACTED } from "../work/job";
import { type Conversation, isOpen, type Known, type Writing } from "./conversation";

// Protocol 3 answers an approved command under an id that starts so, as part of the run that asked.
const FOLLOW_UP = "exec-approval-followup:";
const ENDINGS: Record<string, string | undefined> = {
  aborted: "Stopped",
  merged: "Answered together with the message before",
};

interface Props {
  turn: Known;
  conversation: Conversation;
  /** The id of the part to mark. */
  at?: number;
  last: boolean;
  resetAfter: boolean;
}

export const TurnView = memo(({ turn, conversation, at, last, resetAfter }: Props) => {
  const open = isOpen(turn);
  const parts = open ? withWriting(turn, conversation.writing.value) : turn.parts;
  const { jobId, error } = turn;
  const retry = last && jobId && can("operator") ? () => intent("job-retry", { jobId }) : undefined;
  return (
    <article class="turn" aria-busy={open}>
      {parts.map((part, n) => (
        // A thought's id moves on as it grows, and its fold must stay open.
        <div key={`${part.kind}${n}`} class={at && part.id === at ? "part found" : "part"}>
          <PartView part={part} profile={conversation.place.profile} open={open} />
        </div>
      ))}
      {error && (
        <Problem
          failure={{ message: error, remedy: turn.state === "interrupted" ? MAY_HAVE_ACTED : "" }}
          retry={retry}
        />
      )}
      {turn.state === "running" && parts.length < 2 && isManaged(conversation.place.profile) && (
        <Starting runId={turn.runId} />
      )}
      {turn.state === "running" && (
        <div class="working" role="status" aria-label="Working">
          <i />
          <i />
          <i />
        </div>
      )}
      {!open && <Footer turn={turn} />}
      {resetAfter && (
        <p class="divider">
          <RotateCcw /> The session was reset. The agent no longer knows what is above.
        </p>
      )}
    </article>
  );
});

export function Bubble({ text }: { text: string }) {
  return (
    <div class="bubble" dir="auto">
      {text}
    </div>
  );
}

/** The turn's parts, with the text that has been heard since they were read. */
function withWriting(turn: Known, { reply, thinking }: Writing): Part[] {
  const isNew = (delta?: Delta): delta is Delta =>
    !!delta &&
    delta.id > turn.head &&
    (delta.runId === turn.runId ||
      turn.parts.some((part) => FOLLOW_UP + part.approval?.id === delta.runId));
  const parts = turn.parts.filter((part) => part.id && !isMedia(part));
  if (isNew(thinking)) {
    const text = thinking.text.trim();
    const held = parts.findLastIndex((part) => part.kind === "thinking");
    if (held >= 0 && text.includes(parts[held]?.text ?? "")) parts.splice(held, 1);
    parts.push({ id: 0, kind: "thinking", text });
  }
  const draft = isNew(reply)
    ? unsaid(reply.text, parts)
    : turn.parts.find((part) => !part.id)?.text;
  if (draft) parts.push({ id: 0, kind: "reply", text: draft });
  return [...parts, ...turn.parts.filter(isMedia)];
}

/** A delta also holds what was said before the tool calls, which has parts of its own. */
function unsaid(text: string, parts: Part[]): string {
  let rest = text.trim();
  for (const said of parts.filter((part) => part.kind === "reply"))
    if (rest.startsWith(said.text) || said.text.startsWith(rest))
      rest = rest.slice(said.text.length).trim();
  return rest;
}

function isMedia({ kind }: Part): boolean {
  return kind === "image" || kind === "file";
}

function isManaged(profile: string): boolean {
  return findProfile(profile)?.kind === "managed";
}

function FileLink({ profile, path }: { profile: string; path: string }) {
  const name = path.split("/").at(-1);
  if (!(isManaged(profile) && can("operator"))) return <p class="faint">File: {path}</p>;
  return (
    <a class="button" href={withQuery("/api/runtime/media", { profile, path })} download={name}>
      <Download /> {name}
    </a>
  );
}

function PartView({ part, profile, open }: { part: Part; profile: string; open: boolean }) {
  const { kind, text, tool, approval } = part;
  if (kind === "message") return <Bubble text={text} />;
  if (kind === "reply") return <Markdown text={text} profile={profile} />;
  if (kind === "image") return <Picture profile={profile} path={text} />;
  if (kind === "file") return <FileLink profile={profile} path={text} />;
  if (approval) return <ApprovalCard approval={approval} />;
  if (tool) return showsTools.value && <Tool tool={tool} open={open} />;
  const [icon, name] = kind === "note" ? [Info, "From the runtime"] : [Brain, "Thinking"];
  return (
    (kind === "note" || showsThinking.value) && (
      <Fold icon={icon} name={name} gist={text}>
        {() => <p class="plain muted">{text}</p>}
      </Fold>
    )
  );
}

function Tool({ tool, open }: { tool: PartTool; open: boolean }) {
  const given = parsed(tool.arguments);
  const gist = Object.values(given ?? {}).find((value) => typeof value === "string") ?? "";
  const status = tool.failed ? "failed" : tool.finished ? "" : open ? "running" : "unfinished";
  return (
    <Fold icon={Wrench} name={tool.name || "Tool"} gist={gist} status={status}>
      {() => (
        <>
          <Code
            language="arguments"
            text={given ? JSON.stringify(given, null, 2) : tool.arguments}
          />
          {tool.result && <Code language="result" text={tool.result} />}
        </>
      )}
    </Fold>
  );
}

/** Long arguments are cut, and are then no JSON. */
function parsed(json: string): object | undefined {
  try {
    return JSON.parse(json) ?? undefined;
  } catch {
    return undefined;
  }
}

interface FoldProps {
  icon: LucideIcon;
  name: string;
  gist: string;
  status?: string;
  children: () => ComponentChildren;
}

function Fold({ icon: Icon, name, gist, status, children }: FoldProps) {
  const open = useSignal(false);
  const toggle = (event: Event) => {
    open.value = (event.target as HTMLDetailsElement).open;
  };
  return (
    <details class="fold" onToggle={toggle}>
      <summary>
        <ChevronRight class="arrow" />
        <Icon />
        <strong class="cut">{name}</strong>
        <span class="cut faint">{oneLine(gist)}</span>
        {status && <span class={status === "failed" ? "bad" : "faint"}>{status}</span>}
      </summary>
      {open.value && <div class="folded">{children()}</div>}
    </details>
  );
}

function Footer({ turn }: { turn: Known }) {
  const { usage, state } = turn;
  const reply = turn.parts.flatMap((part) => (part.kind === "reply" ? part.text : [])).join("\n\n");
  const facts = [
    ENDINGS[state] ?? (state === "done" && turn.runId && !reply && "No reply"),
    turn.startedAt && <Time at={turn.startedAt} />,
    turn.model,
    usage && tokensOf(usage) > 0 && `${count(tokensOf(usage))} tokens`,
    usage?.cost && dollars(usage.cost),
  ];
  return (
    <footer class="row faint">
      <span class="dotted">{facts.map((fact) => (fact ? <span>{fact}</span> : null))}</span>
      {reply && <CopyButton text={reply} label="Copy the reply" />}
    </footer>
  );
}
