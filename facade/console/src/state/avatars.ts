// The seeds of agents' pictures, which are shared with OpenClaw Studio's preferences.

import { call, newKey } from "../api/http";
import { findProfile, type Named } from "./fleet";
import { Resource } from "./resource";

type Seeds = Record<string, Record<string, string> | undefined>;

export const avatars = new Resource(
  async () => (await call("GET /api/studio", {})).settings.avatars as Seeds,
);

export function hueOf({ profile, agentId }: Named): number {
  const seed = avatars.data.value?.[placeOf(profile)]?.[agentId] ?? `${profile}/${agentId}`;
  let hash = 0;
  for (const letter of seed) hash = (hash * 131 + letter.charCodeAt(0)) % 100_003;
  return (hash * 137) % 360;
}

export function shuffleAvatar({ profile, agentId }: Named) {
  return call("PUT /api/studio", { avatars: { [placeOf(profile)]: { [agentId]: newKey() } } });
}

/** Studio keeps a gateway's under its URL, and calls this machine `localhost`. */
function placeOf(profile: string): string {
  const url = findProfile(profile)?.url ?? "";
  if (!url.startsWith("ws")) return `profile:${profile}`;
  return url.replace(/\/\/(127\.0\.0\.1|0\.0\.0\.0|\[::1\])/, "//localhost").replace(/\/+$/, "");
}
