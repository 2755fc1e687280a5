import { Bot, Plus } from "lucide-preact";
import { call } from "../api/http";
import type { Agent, Profile } from "../api/schema";
import { plural } from "../format";
import { useQuery } from "../paths";
import { addressOf, agents, findProfile, profiles } from "../state/fleet";
import { useResource } from "../state/resource";
import { useSearchText } from "../state/typed";
import { Button } from "../ui/buttons";
import { openDialog } from "../ui/dialog";
import { SearchBox, Segments, Select } from "../ui/form";
import { Badge } from "../ui/marks";
import { Page, Section } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { NewAgent, profilesForNewAgents } from "./changes";
import { Rows } from "./rows";
import { Trash } from "./trash";
import { ProfileTrouble } from "./trouble";
import { Welcome } from "./welcome";

const STATES = [
  ["", "All"],
  ["running", "Running"],
  ["waiting", "Waiting"],
  ["offline", "Offline"],
] as const;

export function Fleet() {
  const [{ state = "", profile = "" }, setQuery] = useQuery();
  const { text: q, type } = useSearchText();
  const all = profiles.data.value ?? [];
  const filtered = Boolean(q || state || profile);
  const words = q.toLowerCase().split(/\s+/);
  const matches = (agent: Agent) =>
    (!state || agent.state === state) &&
    (!profile || agent.profile === profile) &&
    words.every((word) => `${agent.name} ${addressOf(agent)}`.toLowerCase().includes(word));
  return (
    <Page
      title="Fleet"
      actions={
        profilesForNewAgents().length > 0 && (
          <Button tone="primary" icon={Plus} onClick={() => openDialog(<NewAgent />)}>
            New agent
          </Button>
        )
      }
    >
      <Welcome />
      <div class="toolbar">
        <SearchBox label="Filter agents" text={q} onInput={type} />
        {all.length > 1 && (
          <Select
            label="Runtime"
            value={profile}
            options={[["", "All runtimes"], ...all.map((p) => [p.name, p.name] as const)]}
            onChange={(profile) => setQuery({ profile })}
          />
        )}
        <Segments
          label="State"
          value={state}
          options={STATES}
          onChange={(state) => setQuery({ state })}
        />
      </div>
      <Loaded from={agents}>
        {(found) => <Groups agents={found.filter(matches)} filtered={filtered} />}
      </Loaded>
      {!filtered && <Trash />}
    </Page>
  );
}

function Groups({ agents, filtered }: { agents: Agent[]; filtered: boolean }) {
  if (filtered && !agents.length) return <Empty icon={Bot} title="No agent matches" />;
  const known = filtered ? [] : (profiles.data.value ?? []).map((profile) => profile.name);
  const names = new Set([...known, ...agents.map((agent) => agent.profile)]);
  const isDemo = (name: string) => Number(name === "demo");
  let rows = 0;
  return [...names]
    .sort((a, b) => isDemo(a) - isDemo(b) || (a < b ? -1 : 1))
    .map((name) => {
      const own = agents.filter((agent) => agent.profile === name);
      rows += own.length;
      return <Group key={name} name={name} agents={own} above={rows - own.length} />;
    });
}

function Group({ name, agents, above }: { name: string; agents: Agent[]; above: number }) {
  const profile = findProfile(name);
  const earlier = useEarlierWords(name, profile);
  return (
    <Section
      title={name}
      note={[profile?.kind !== name && profile?.kind, plural(agents.length, "agent")]
        .filter(Boolean)
        .join(" · ")}
      actions={profile && <Badge state={profile.status} />}
    >
      <ProfileTrouble name={name} />
      {agents.length > 0 && <Rows agents={agents} above={above} earlier={earlier} />}
    </Section>
  );
}

/** What a gateway's agents last said, for those that the log has not yet heard from. */
function useEarlierWords(name: string, profile: Profile | undefined) {
  const asks =
    profile?.status === "connected" &&
    profile.capabilities.includes("history") &&
    agents.data.value?.some((agent) => agent.profile === name && !agent.lastRun);
  async function load(before?: Map<string, string | undefined>) {
    if (before || !asks) return before ?? new Map<string, undefined>();
    const { summaryPatches } = (await call("POST /api/runtime/fleet", { profile: name })).result;
    return new Map(summaryPatches.map(({ agentId, patch }) => [agentId, patch?.latestPreview]));
  }
  return useResource([name, asks], load).data.value;
}
