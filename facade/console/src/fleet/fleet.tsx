import { Bot, Pencil, Plus, Settings2, Trash2 } from "lucide-preact";
import { memo } from "preact/compat";
import { call } from "../api/http";
import type { Agent, Profile } from "../api/schema";
import { oneLine, plural } from "../format";
import { agentPath, chatPath, useQuery } from "../paths";
import { addressOf, agents, lastWords, profiles } from "../state/fleet";
import { useResource } from "../state/resource";
import { Button } from "../ui/buttons";
import { openDialog } from "../ui/dialog";
import { Segments, Select } from "../ui/form";
import { Avatar, Badge, Time } from "../ui/marks";
import { Menu } from "../ui/menu";
import { Page, Section } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { mayDelete, mayRename, NewAgent, profilesForNewAgents, remove, rename } from "./changes";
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
  const [{ q = "", state = "", profile = "" }, setQuery] = useQuery();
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
        <input
          type="search"
          aria-label="Filter agents"
          placeholder="Filter agents"
          value={q}
          onInput={(event) => setQuery({ q: event.currentTarget.value })}
        />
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
  const known = new Map(profiles.data.value?.map((profile) => [profile.name, profile]));
  const names = new Set([...(filtered ? [] : known.keys()), ...agents.map((a) => a.profile)]);
  const isDemo = (name: string) => Number(name === "demo");
  return [...names]
    .sort((a, b) => isDemo(a) - isDemo(b) || a.localeCompare(b))
    .map((name) => (
      <Group
        key={name}
        name={name}
        profile={known.get(name)}
        agents={agents.filter((agent) => agent.profile === name)}
      />
    ));
}

function Group({ name, profile, agents }: { name: string; profile?: Profile; agents: Agent[] }) {
  const earlier = useEarlierWords(name, profile, agents);
  return (
    <Section
      title={name}
      note={[profile?.kind !== name && profile?.kind, plural(agents.length, "agent")]
        .filter(Boolean)
        .join(" · ")}
      actions={profile && <Badge state={profile.status} />}
    >
      <ProfileTrouble name={name} />
      {agents.length > 0 && (
        <ul class="list">
          {agents.map((agent) => (
            <Row key={agent.agentId} agent={agent} earlier={earlier?.get(agent.agentId)} />
          ))}
        </ul>
      )}
    </Section>
  );
}

/** What a gateway's agents last said, for those that the log has not yet heard from. */
function useEarlierWords(name: string, profile: Profile | undefined, agents: Agent[]) {
  const asks =
    profile?.status === "connected" &&
    profile.capabilities.includes("history") &&
    agents.some((agent) => !agent.lastRun);
  async function load(before?: Map<string, string | undefined>) {
    if (before || !asks) return before ?? new Map<string, undefined>();
    const { summaryPatches } = (await call("POST /api/runtime/fleet", { profile: name })).result;
    return new Map(summaryPatches.map(({ agentId, patch }) => [agentId, patch?.latestPreview]));
  }
  return useResource([name, asks], load).data.value;
}

const Row = memo(({ agent, earlier }: { agent: Agent; earlier?: string }) => {
  const { lastRun, pendingApprovals, state } = agent;
  const failed = lastRun?.state === "failed" || lastRun?.state === "interrupted";
  const active = state === "running" || state === "waiting";
  const latest = chatPath({ ...agent, sessionKey: lastRun?.sessionKey ?? agent.sessionKey });
  return (
    <li class="line agent-row">
      <Avatar agent={agent} />
      <a class="name cut" href={active ? latest : chatPath(agent)}>
        {agent.name}
      </a>
      <a class={`words cut ${failed ? "bad" : "muted"}`} href={latest} tabIndex={-1}>
        {oneLine(lastWords(agent) || earlier || "") || <span class="faint">No messages yet</span>}
      </a>
      <span class="state">
        {pendingApprovals > 0 ? (
          <Badge state="waiting">{plural(pendingApprovals, "approval")}</Badge>
        ) : (
          state !== "idle" && <Badge state={state} />
        )}
      </span>
      <span class="when">{!active && agent.lastActiveAt && <Time at={agent.lastActiveAt} />}</span>
      <Menu label={`Actions for ${agent.name}`} choices={() => choicesFor(agent)} />
    </li>
  );
});

function choicesFor(agent: Agent) {
  return [
    { label: "Settings", icon: Settings2, href: agentPath(agent, "/settings") },
    mayRename(agent) && { label: "Rename…", icon: Pencil, choose: () => rename(agent) },
    mayDelete(agent) && {
      label: "Delete…",
      icon: Trash2,
      danger: true,
      choose: () => remove(agent),
    },
  ];
}
