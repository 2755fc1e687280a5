// Calls the public routes. `schema.ts`, which `make lint` generates, has their types.

import { noteServerTime } from "../state/clock";
import type { Routes } from "./schema";

type Route = keyof Routes;
export type Request<R extends Route> = Routes[R]["request"];
export type Response<R extends Route> = Routes[R]["response"];
type After<Start extends string, R = Route> = R extends `${Start}${infer Name}` ? Name : never;
export type Read = After<"GET /api/runtime/">;
export type Intent = After<"POST /api/intents/">;

// A read that hangs would hold back every later one of its view, and a message its session's.
// Other changes may take minutes, and are not safe to repeat.
const PATIENCE_MS = 45_000;

export class Failure extends Error {
  constructor(
    message: string,
    readonly code: string,
    readonly remedy?: string,
    /** The same call may succeed later. */
    readonly temporary = false,
  ) {
    super(message);
  }
}

export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  return new Failure(error instanceof Error ? error.message : String(error), "CONSOLE");
}

/** Any answer but a success is thrown as a `Failure`. */
export async function send(url: string, init: RequestInit): Promise<globalThis.Response> {
  const response = await fetch(url, init).catch(unreachable);
  noteServerTime(response.headers.get("date"));
  if (response.ok) return response;
  // What is not our JSON comes from a proxy in between.
  const body = await response.json().catch(() => {
    const { status } = response;
    if (status >= 500 || status === 408 || status === 429) unreachable();
    return { error: `Something in between answered with HTTP ${status}.`, code: "PROXY" };
  });
  throw new Failure(body.error, body.code, body.remedy, body.temporary);
}

export async function call<R extends Route>(route: R, request: Request<R>): Promise<Response<R>> {
  const [method = "", template = ""] = route.split(" ");
  const fields: Record<string, unknown> = { ...request };
  const path = template.replace(/\{(\w+)\}/g, (_, name) => {
    const value = encodeURIComponent(String(fields[name]));
    delete fields[name];
    return value;
  });
  const signal =
    method === "GET" || path.endsWith("/job-submit") ? AbortSignal.timeout(PATIENCE_MS) : null;
  const response =
    method === "POST" || method === "PUT"
      ? await send(path, { method, signal, body: JSON.stringify(fields) })
      : await send(withQuery(path, fields), { method, signal });
  const body = await response.json().catch(unreachable);
  return body.payload ?? body;
}

export function read<N extends Read>(name: N, query: Request<`GET /api/runtime/${N}`>) {
  return call(`GET /api/runtime/${name}`, query);
}

export function intent<N extends Intent>(name: N, body: Request<`POST /api/intents/${N}`>) {
  return call(`POST /api/intents/${name}`, body);
}

/** Leaves out what is empty. */
export function withQuery(path: string, fields: Record<string, unknown>): string {
  const given = Object.entries(fields).filter(([, value]) => value);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length ? `${path}?${query}` : path;
}

/** `crypto.randomUUID` is missing on a plain `http` address, as a phone often uses. */
export function newKey(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(36)).join("");
}

function unreachable(): never {
  throw new Failure("Clawplane cannot be reached.", "UNREACHABLE", undefined, true);
}
