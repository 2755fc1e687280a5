// What every screen needs: the profiles, their agents, the pending approvals and the pause.

import { computed, type Signal, signal } from "@preact/signals";
import { deltaOf, listen } from "../api/events";
import { call, read } from "../api/http";
import type { Agent, Profile } from "../api/schema";
import { everything, pagesOf } from "./pages";
import { Resource } from "./resource";

export interface Named {
  profile: string;
  agentId: string;
}

export const APPROVAL_EVENTS = /^(exec\.)?approval\./;
// As much as `Agent.lastRun` has.
const PREVIEW_LENGTH = 200;
const HIDDEN_POLL_MS = 10_000;

export const profiles = new Resource(
  async () => (await call("GET /api/studio/profiles", {})).profiles,
  { on: /^runtime\.(status|profiles)$/ },
);

export const agents = new Resource<Agent[]>(
  async (before = []) => {
    const found = await everything(
      pagesOf("agents", (pageToken) => read("agents", { limit: 5000, pageToken })),
    );
    // An agent that has not changed stays the same object, so that its row is not drawn again.
    const old = new Map(before.map((agent) => [JSON.stringify(agent), agent]));
    return found.map((agent) => old.get(JSON.stringify(agent)) ?? agent);
  },
  { on: /^(run\.(started|ended)|runtime\.(status|agents|profiles)|(exec\.)?approval\..*)$/ },
);

export const pending = new Resource(
  () =>
    everything(
      pagesOf("approvals", (pageToken) =>
        read("approvals", { state: "pending", limit: 1000, pageToken }),
      ),
    ),
  { on: APPROVAL_EVENTS },
);

export const limits = new Resource(() => read("budgets", {}), {
  on: /^(budget|fleet)\./,
  everyMs: 30_000,
});

const byAddress = computed(() => new Map(agents.data.value?.map((a) => [addressOf(a), a])));
const previews = new Map<string, Signal<{ runId: string; text: string } | undefined>>();

export function addressOf({ profile, agentId }: Named): string {
  return `${profile}/${agentId}`.toLowerCase();
}

export function named(address: string): Named {
  const [profile = "", ...rest] = address.split("/");
  return { profile, agentId: rest.join("/") };
}

export function findAgent(agent: Named): Agent | undefined {
  return byAddress.value.get(addressOf(agent));
}

export function findProfile(name: string): Profile | undefined {
  return profiles.data.value?.find((profile) => profile.name === name);
}

export function offers(profile: string, capability: Profile["capabilities"][number]): boolean {
  return findProfile(profile)?.capabilities.includes(capability) ?? false;
}

export function isConnected(profile: string): boolean {
  return findProfile(profile)?.status === "connected";
}

/** The start of its last message, even while that is being written. */
export function lastWords(agent: Agent): string {
  const run = agent.lastRun;
  if (run?.state !== "running") return run?.text ?? "";
  const live = previewOf(addressOf(agent)).value;
  return live?.runId === run.runId ? live.text : run.text;
}

export function watchFleet(): void {
  for (const resource of [profiles, agents, pending, limits]) resource.watch();
  // A hidden tab has no stream, and its title still counts the approvals.
  setInterval(() => document.hidden && pending.poll(), HIDDEN_POLL_MS);
  listen((event) => {
    const delta = deltaOf(event);
    if (delta?.kind !== "reply") return;
    const preview = previewOf(`${event.profile}/${delta.sessionKey.split(":")[1]}`);
    const text = delta.text.slice(0, PREVIEW_LENGTH);
    const shown = preview.peek();
    if (shown?.text !== text || shown.runId !== delta.runId)
      preview.value = { runId: delta.runId, text };
  });
}

function previewOf(address: string) {
  const preview = previews.get(address) ?? signal();
  previews.set(address, preview);
  return preview;
}
