// Messages on their way to the server. Each has a key, so sending one twice starts one job.

import { effect } from "@preact/signals";
import { asFailure, intent, newKey } from "../api/http";
import { sleep } from "../state/clock";
import { addressOf } from "../state/fleet";
import { caller } from "../state/link";
import { refreshAll } from "../state/resource";
import { stored } from "../state/stored";
import type { Place } from "./conversation";

export interface Letter {
  key: string;
  place: Place;
  message: string;
  /** The server has it. It stays here until its conversation shows the job. */
  jobId?: string;
  /** Why it has not been taken. */
  trouble?: string;
  refused?: boolean;
}

const RETRY_MS = 1500;
const SHOWN_MS = 3000;

export const outbox = stored<Letter[]>(() => sessionStorage, "outbox", []);
export const drafts = stored<Record<string, string | undefined>>(
  () => sessionStorage,
  "drafts",
  {},
);

const sending = new Set<string>();

export function post(place: Place, message: string): void {
  outbox.value = [...outbox.value, { key: newKey(), place, message }];
}

export function discard(letter: Letter): void {
  outbox.value = outbox.value.filter((other) => other.key !== letter.key);
}

export function keyOf(place: Place): string {
  return `${place.profile}/${place.sessionKey}`;
}

export function watchOutbox(): void {
  outbox.value = outbox.value.filter((letter) => !letter.jobId);
  effect(() => {
    if (caller.value) for (const letter of unsent()) void deliver(keyOf(letter.place));
  });
  addEventListener(
    "beforeunload",
    (event) => caller.value && unsent().length && event.preventDefault(),
  );
}

function unsent(): Letter[] {
  return outbox.value.filter((letter) => !letter.jobId && !letter.refused);
}

/** A session's go in order, and one at a time. */
async function deliver(session: string): Promise<void> {
  if (sending.has(session)) return;
  sending.add(session);
  const next = () => unsent().find((letter) => keyOf(letter.place) === session);
  for (let letter = next(); letter; letter = next()) {
    const { place, message, key } = letter;
    try {
      const order = { agent: addressOf(place), thread: place.sessionKey, message };
      const { jobId } = await intent("job-submit", { ...order, idempotencyKey: key });
      const sent = amend(letter, { jobId, trouble: undefined });
      refreshAll();
      setTimeout(() => discard(sent), SHOWN_MS);
    } catch (error) {
      const { message: trouble, temporary } = asFailure(error);
      amend(letter, { trouble, refused: !temporary });
      if (temporary) await sleep(RETRY_MS);
    }
  }
  sending.delete(session);
}

function amend(letter: Letter, changes: Partial<Letter>): Letter {
  const changed = { ...letter, ...changes };
  outbox.value = outbox.value.map((other) => (other.key === letter.key ? changed : other));
  return changed;
}
