// The address of each view that takes a name, and the filters in a view's query.

import { useLocation } from "preact-iso/router";
import { withQuery } from "./api/http";
import type { Named } from "./state/fleet";

const part = encodeURIComponent;

export function agentPath({ profile, agentId }: Named, rest = ""): string {
  return `/agents/${part(profile)}/${part(agentId)}${rest}`;
}

/** `found` is the id of a message to land on, and the words to mark there. */
export function chatPath(
  place: Named & { sessionKey?: string },
  found?: { at: number; q: string },
): string {
  const key = place.sessionKey?.toLowerCase() ?? "";
  const own = `agent:${place.agentId.toLowerCase()}:`;
  const session = key.startsWith(own) ? key.slice(own.length) : key;
  return withQuery(agentPath(place), { session: session !== "main" && session, ...found });
}

export const jobPath = (id: string) => `/work/jobs/${part(id)}`;
export const schedulePath = (id: string) => `/work/schedules/${part(id)}`;
export const profilePath = (name: string) => `/settings/profiles/${part(name)}`;

export function useQuery() {
  const { path, query, route } = useLocation();
  const set = (changes: Record<string, unknown>) =>
    route(withQuery(path, { ...query, ...changes }), true);
  return [query as Record<string, string | undefined>, set] as const;
}
