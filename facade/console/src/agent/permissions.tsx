import { useSignal } from "@preact/signals";
import { intent, read } from "../api/http";
import type { GetPermissionsResponse as Granted } from "../api/schema";
import { capital, sessionName } from "../format";
import { toast } from "../state/action";
import { can } from "../state/link";
import { Form, Segments, Switch } from "../ui/form";
import { Setting } from "../ui/page";
import { Loaded } from "../ui/states";
import { type TabProps, useFromRuntime } from "./tab";

const MODES = {
  off: "It cannot run commands.",
  ask: "A command waits in the inbox until someone answers.",
  auto: "It runs any command without asking.",
};
const TOOLS = [
  ["webAccess", "Web", "Search the web and fetch pages."],
  ["fileTools", "Files", "Read and change files."],
] as const;

export function Permissions({ agent }: TabProps) {
  const { profile, agentId, sessionKey } = agent;
  const saved = useFromRuntime(agent, [], () => read("agent-permissions", { profile, agentId }));
  const changes = useSignal<Partial<Granted>>({});
  const change = (some: Partial<Granted>) => {
    changes.value = { ...changes.value, ...some };
  };

  function view(before: Granted) {
    const granted = { ...before, ...changes.value };
    const looser = before.looserSessions.map(sessionName);
    const list = (
      <>
        {looser.length > 0 && (
          <p class="notice warn" role="alert">
            These sessions have been allowed to run commands more freely:{" "}
            {looser.slice(0, 10).join(", ")}
            {looser.length > 10 && " and others"}. Saving here ends that.
          </p>
        )}
        <ul class="list">
          <Setting title="Commands" text={MODES[granted.commandMode]}>
            {can("admin") ? (
              <Segments
                label="Commands"
                value={granted.commandMode}
                options={(["off", "ask", "auto"] as const).map((mode) => [mode, capital(mode)])}
                onChange={(commandMode) => change({ commandMode })}
              />
            ) : (
              capital(granted.commandMode)
            )}
          </Setting>
          {TOOLS.map(([key, title, text]) => (
            <Setting key={key} title={title} text={text}>
              {can("admin") ? (
                <Switch label={title} on={granted[key]} onChange={(on) => change({ [key]: on })} />
              ) : (
                capital(granted[key] ? "on" : "off")
              )}
            </Setting>
          ))}
        </ul>
      </>
    );
    async function save() {
      await intent("agent-permissions-update", { profile, agentId, sessionKey, ...granted });
      await saved.refresh();
      changes.value = {};
      const held =
        JSON.stringify(saved.data.value) !== JSON.stringify({ ...granted, looserSessions: [] });
      const text = held ? "Saved, but the gateway's own settings say otherwise." : "Saved.";
      toast({ text, failed: held });
    }
    const same = JSON.stringify(granted) === JSON.stringify(before);
    return can("admin") ? (
      <Form submit="Save" disabled={same && !looser.length} onSubmit={save}>
        {list}
      </Form>
    ) : (
      list
    );
  }
  return <Loaded from={saved}>{view}</Loaded>;
}
