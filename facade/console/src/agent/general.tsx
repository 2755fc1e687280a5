import { ExternalLink, Shuffle } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { intent, read } from "../api/http";
import type { Agent } from "../api/schema";
import { mayDelete, mayRename, remove, rename } from "../fleet/changes";
import { act } from "../state/action";
import { shuffleAvatar } from "../state/avatars";
import { findProfile, offers } from "../state/fleet";
import { can } from "../state/link";
import { Button, CopyButton } from "../ui/buttons";
import { Select } from "../ui/form";
import { Avatar } from "../ui/marks";
import { Setting } from "../ui/page";
import { modelOptions, qualified, useModels } from "./models";
import { type TabProps, useFromRuntime } from "./tab";

interface Config {
  config?: { gateway?: { controlUi?: { enabled?: boolean; basePath?: string } } };
}

export function General({ agent }: TabProps) {
  const { profile, agentId } = agent;
  const { route } = useLocation();
  const models = useModels(profile) ?? [];
  const model = qualified(models, agent.model);
  const address = `${profile}/${agentId}`;
  return (
    <>
      <ul class="list">
        <Setting title="Name" text={agent.name}>
          {mayRename(agent) && <Button onClick={() => rename(agent)}>Rename</Button>}
        </Setting>
        <Setting title="Address" text={address}>
          <CopyButton text={address} label="Copy the address" />
        </Setting>
        <Setting title="Picture">
          <Avatar agent={agent} />
          {can("operator") && (
            <Button icon={Shuffle} onClick={() => shuffleAvatar(agent)}>
              Shuffle
            </Button>
          )}
        </Setting>
        {offers(profile, "models") && (
          <Setting title="Model" text="For every session that has not chosen its own.">
            {can("operator") && models.length ? (
              <Select
                label="Model"
                value={model}
                options={modelOptions(models, model)}
                onChange={(model) =>
                  act(() => intent("agent-model-set", { profile, agentId, model }))
                }
              />
            ) : (
              agent.model
            )}
          </Setting>
        )}
        {offers(profile, "skills") && <ControlUi agent={agent} />}
      </ul>
      {mayDelete(agent) && (
        <ul class="list">
          <Setting title="Delete this agent" text="It goes to the trash, and can be brought back.">
            <Button tone="danger" onClick={() => remove(agent, () => route("/"))}>
              Delete
            </Button>
          </Setting>
        </ul>
      )}
    </>
  );
}

function ControlUi({ agent }: { agent: Agent }) {
  const { profile } = agent;
  const shown = useFromRuntime(agent, [], () => read("config", { profile }) as Promise<Config>);
  const ui = shown.data.value?.config?.gateway?.controlUi;
  const url = findProfile(profile)?.url;
  if (!shown.data.value || ui?.enabled === false || !url) return null;
  const path = `/${ui?.basePath ?? ""}/`.replace(/\/+/g, "/");
  const href = new URL(url.replace(/^ws/, "http")).origin + path;
  return (
    <Setting
      title="OpenClaw's Control UI"
      text="The gateway's own page, if this device can reach it."
    >
      <a class="button" href={href} target="_blank" rel="noopener noreferrer">
        <ExternalLink /> Open
      </a>
    </Setting>
  );
}
