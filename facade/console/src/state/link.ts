// Who is signed in, and the one stream of events.
//
// Events only say what to read again, apart from text that is being written. So a stream never has
// to be replayed: each connection starts at the log's head, and every view is then read afresh.

import { signal } from "@preact/signals";
import { createParser } from "eventsource-parser";
import { publish } from "../api/events";
import { asFailure, call, type Failure, send } from "../api/http";
import type { GetCallerResponse } from "../api/schema";
import { sleep } from "./clock";
import { refreshAll } from "./resource";
import { stored } from "./stored";

type Caller = Omit<GetCallerResponse, "head">;

const SIGN_IN = "/api/studio/sign-in";
const ROLES = ["chat", "viewer", "operator", "admin"];
// The server sends something every 15 seconds.
const SILENCE_MS = 35_000;
const SHORTEST_PAUSE_MS = 150;
const LONGEST_PAUSE_MS = 3000;
// A reconnection that is quicker than this goes unmentioned.
const GRACE_MS = 1000;

export const caller = signal<Caller>();
/** Why the server will not have us. */
export const refusal = signal<Failure>();
export const offline = signal(false);

const keeper = stored(() => sessionStorage, "keeper", "");

let connection = new AbortController();
let doubt: number | undefined;
let lastHead = 0;

export function can(role: Caller["role"]): boolean {
  return ROLES.indexOf(caller.value?.role ?? "") >= ROLES.indexOf(role);
}

export async function signIn(token: string): Promise<void> {
  await send(SIGN_IN, { method: "POST", headers: { authorization: `Bearer ${token}` } });
  location.hash = "";
  location.reload();
}

export async function signOut(): Promise<void> {
  await send(SIGN_IN, { method: "DELETE" });
  sessionStorage.clear();
  location.assign("/");
}

export function connect(): void {
  const again = () => follow(0);
  addEventListener("online", again);
  // A browser opens only six connections to a server, so tabs that nobody sees give theirs up.
  document.addEventListener("visibilitychange", again);
  again();
}

function follow(pause: number): void {
  connection.abort();
  const mine = new AbortController();
  connection = mine;
  const timer = setTimeout(async () => {
    let opened = false;
    try {
      const head = await greet();
      if (document.hidden) return;
      await stream(head, mine.signal, () => {
        opened = true;
        clearTimeout(doubt);
        doubt = undefined;
        offline.value = false;
      });
    } catch (error) {
      const failure = asFailure(error);
      if (failure.code === "UNAUTHENTICATED" || failure.code === "FORBIDDEN") {
        if (caller.value) location.reload();
        else refusal.value = failure;
        return;
      }
    }
    if (mine.signal.aborted) return;
    doubt ??= setTimeout(() => {
      offline.value = true;
    }, GRACE_MS);
    follow(
      opened ? SHORTEST_PAUSE_MS : Math.min(pause * 1.5 + SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS),
    );
  }, pause);
  mine.signal.onabort = () => clearTimeout(timer);
}

async function greet(): Promise<number> {
  const { name, role, head } = await call("GET /api/studio/caller", {});
  const known = caller.value;
  // Another person, or another log: nothing that the page holds is theirs.
  if (head < lastHead || (known && (known.name !== name || known.role !== role))) location.reload();
  lastHead = head;
  // What the tab has kept, such as drafts and unsent messages, is one person's.
  if (keeper.value && keeper.value !== name) {
    sessionStorage.clear();
    location.reload();
    return new Promise(() => {});
  }
  keeper.value = name;
  refreshAll();
  // The reads go out before the page is first drawn, and the server works meanwhile.
  await sleep(0);
  caller.value ??= { name, role };
  refusal.value = undefined;
  return head;
}

async function stream(head: number, stopped: AbortSignal, onOpen: () => void): Promise<void> {
  const silent = new AbortController();
  const watch = () => setTimeout(() => silent.abort(), SILENCE_MS);
  const parser = createParser({
    onEvent: ({ id, data }) => publish({ ...JSON.parse(data), id: Number(id) }),
  });
  let watchdog = watch();
  try {
    const response = await send(`/api/runtime/stream?profile=*&lastEventId=${head}`, {
      signal: AbortSignal.any([stopped, silent.signal]),
    });
    onOpen();
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let piece = await reader?.read(); piece?.value; piece = await reader?.read()) {
      clearTimeout(watchdog);
      watchdog = watch();
      parser.feed(piece.value);
    }
  } finally {
    clearTimeout(watchdog);
    silent.abort();
  }
}
