import { read } from "../api/http";
import { useResource } from "../state/resource";

const WORDS: Record<string, string | undefined> = {
  starting: "Starting its sandbox…",
  waiting: "Waiting for room on a worker…",
};

/** Says why a managed agent's run has not begun, for as long as that is its sandbox. */
export function Starting({ runId }: { runId: string }) {
  const state = useResource(
    [runId],
    async () =>
      (await read("workers", {})).sandboxes.find(({ runIds }) => runIds.includes(runId))?.state ??
      "",
    { everyMs: 1000 },
  );
  const words = WORDS[state.data.value ?? ""];
  return words ? <p class="faint">{words}</p> : null;
}
