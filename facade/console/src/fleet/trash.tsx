import { read } from "../api/http";
import { findProfile } from "../state/fleet";
import { can } from "../state/link";
import { useResource } from "../state/resource";
import { Button } from "../ui/buttons";
import { Avatar, Time } from "../ui/marks";
import { restore } from "./changes";

export function Trash() {
  const load = async () => (await read("trash", {})).agents;
  const deleted = useResource([], load, { on: /^runtime\.agents$/ }).data.value;
  if (!deleted?.length) return null;
  return (
    <details class="section">
      <summary class="muted">Trash ({deleted.length})</summary>
      <ul class="list">
        {deleted.map((agent) => (
          <li key={agent.id} class="line">
            <Avatar agent={agent} />
            <span class="grow cut">
              {agent.name} <span class="faint">{agent.profile}</span>
            </span>
            <span class="when">
              <Time at={agent.deletedAt} />
            </span>
            {can("admin") && findProfile(agent.profile) && (
              <Button onClick={() => restore(agent, agent.id)}>Restore</Button>
            )}
          </li>
        ))}
      </ul>
    </details>
  );
}
