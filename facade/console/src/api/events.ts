// The log's events, as the stream sends them, and those who listen.

import type { OwnEvent } from "./schema";

interface GatewayEvent {
  type: "gateway.event";
  event: string;
  payload: {
    runId?: string;
    sessionKey?: string;
    state?: string;
    stream?: string;
    message?: { content?: string | { type?: string; text?: string }[] };
    data?: { text?: string; phase?: string };
  } | null;
}

export type LogEvent = (OwnEvent | GatewayEvent) & { id: number; profile: string };
export type Listener = (event: LogEvent) => void;

/** A reply or a thought that is being written. Each holds the whole text so far. */
export interface Delta {
  id: number;
  runId: string;
  sessionKey: string;
  kind: "reply" | "thinking";
  text: string;
}

const listeners = new Set<Listener>();

export function listen(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function publish(event: LogEvent): void {
  for (const listener of listeners) listener(event);
}

/** A runtime's event goes by its own name, such as `exec.approval.requested`. */
export function nameOf(event: LogEvent): string {
  return event.type === "gateway.event" ? event.event : event.type;
}

export function sessionOf(event: LogEvent): string | undefined {
  const about = event.type === "gateway.event" ? event.payload : event;
  const key = about && (about as { sessionKey?: unknown }).sessionKey;
  return typeof key === "string" ? key.toLowerCase() : undefined;
}

export function deltaOf(event: LogEvent): Delta | undefined {
  if (event.type !== "gateway.event" || !event.payload) return;
  const { runId, state, stream, message, data } = event.payload;
  const thinks = event.event === "agent" && stream === "thinking";
  if (!thinks && !(event.event === "chat" && state === "delta")) return;
  const text = thinks ? data?.text : textOf(message?.content);
  const sessionKey = sessionOf(event);
  if (typeof text === "string" && text && typeof runId === "string" && sessionKey)
    return { id: event.id, runId, sessionKey, kind: thinks ? "thinking" : "reply", text };
}

function textOf(content: unknown): unknown {
  if (!Array.isArray(content)) return content;
  const blocks = content.filter((block) => block?.type === "text" && block.text);
  return blocks.map((block) => block.text).join("\n");
}
