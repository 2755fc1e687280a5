import type { Agent } from "../api/schema";
import { useResource } from "../state/resource";

export interface TabProps {
  agent: Agent;
  connected: boolean;
}

/** Reads from the agent's runtime, and again when that comes back or its config changes. */
export function useFromRuntime<T>({ profile }: Agent, key: unknown[], load: () => Promise<T>) {
  return useResource(key, load, {
    on: (event) =>
      event.profile === profile &&
      (event.type === "runtime.status" ||
        (event.type === "gateway.event" && /^(cron|(config|skills)\.changed)$/.test(event.event))),
  });
}
