import { useSignal } from "@preact/signals";
import { Download, KeyRound, Power, Puzzle, Trash2 } from "lucide-preact";
import { useRef } from "preact/hooks";
import { intent, read } from "../api/http";
import type { Agent, ListSkillsResponse, Skill } from "../api/schema";
import { act, toast } from "../state/action";
import { findProfile } from "../state/fleet";
import { can } from "../state/link";
import { Button } from "../ui/buttons";
import { confirm, FormDialog, openDialog } from "../ui/dialog";
import { Field, SearchBox, Switch } from "../ui/form";
import { Badge } from "../ui/marks";
import { Menu } from "../ui/menu";
import { Empty, Loaded } from "../ui/states";
import { type TabProps, useFromRuntime } from "./tab";

/** With what else a gateway says of it. */
interface Described extends Skill {
  primaryEnv?: string;
  missing?: Record<string, string[]>;
  install?: { id: string; label: string }[];
}
type Listing = Omit<ListSkillsResponse, "skills"> & { skills: Described[]; allowed: string[] };
interface Config {
  config?: {
    agents?: { defaults?: { skills?: string[] }; list?: { id: string; skills?: string[] }[] };
  };
}

const REMOVABLE = ["openclaw-managed", "openclaw-workspace"];

export function Skills({ agent }: TabProps) {
  const { profile, agentId } = agent;
  async function load(): Promise<Listing> {
    const [status, { config }] = await Promise.all([
      read("skills/status", { profile, agentId }),
      read("config", { profile }) as Promise<Config>,
    ]);
    // Protocol 3 is slow to show a change of this list in its skills' status.
    const own = config?.agents?.list?.find((entry) => entry.id === agentId);
    const names = own?.skills ?? config?.agents?.defaults?.skills;
    return { ...status, allowed: names ?? status.skills.map((skill) => skill.name) };
  }
  const listing = useFromRuntime(agent, [], load);
  const filter = useSignal("");
  const turn = useRef<Promise<unknown>>(Promise.resolve());

  /** Each change states the agent's whole list, so it waits for the one before. */
  function allow(choose: (allowed: string[]) => string[] | undefined): Promise<unknown> {
    turn.current = turn.current.then(() =>
      act(async () => {
        const names = choose((await load()).allowed);
        const mode = names ? (names.length ? "allowlist" : "none") : "all";
        await intent("agent-skills-allowlist", { profile, agentId, mode, skillNames: names });
        await listing.refresh();
      }),
    );
    return turn.current;
  }

  function view(found: Listing) {
    const { skills } = found;
    if (!skills.length) return <Empty icon={Puzzle} title="The gateway has no skills" />;
    const wanted = filter.value.toLowerCase();
    const shown = skills
      .filter((skill) => `${skill.name} ${skill.description}`.toLowerCase().includes(wanted))
      .sort((a, b) => Number(lacks(a).length > 0) - Number(lacks(b).length > 0));
    return (
      <div class="stack">
        <div class="toolbar">
          <SearchBox
            label="Filter skills"
            text={filter.value}
            onInput={(text) => {
              filter.value = text;
            }}
          />
          {can("admin") && (
            <div class="row apart">
              <Button onClick={() => allow(() => undefined)}>Allow all</Button>
              <Button onClick={() => allow(() => [])}>Allow none</Button>
            </div>
          )}
        </div>
        <ul class="list">
          {shown.map((skill) => {
            const toggle = (on: boolean) =>
              allow((names) =>
                on ? [...names, skill.name] : names.filter((n) => n !== skill.name),
              );
            return <Row key={skill.name} {...{ agent, skill, found, toggle }} />;
          })}
        </ul>
      </div>
    );
  }
  return <Loaded from={listing}>{view}</Loaded>;
}

function lacks(skill: Described): string[] {
  return Object.values(skill.missing ?? {}).flat();
}

interface RowProps {
  agent: Agent;
  skill: Described;
  found: Listing;
  toggle: (on: boolean) => unknown;
}

function Row({ agent: { profile, agentId }, skill, found, toggle }: RowProps) {
  const { name, skillKey, disabled } = skill;
  const install = (installId: string, label: string) =>
    confirm(`${label}?`, "This runs on the gateway's host.", "Install", async () => {
      await intent("skills-install", { profile, agentId, name, installId });
      toast({ text: `Installed what ${name} needs.` });
    });
  const { workspaceDir, managedSkillsDir } = found;
  const { source, baseDir } = skill;
  const remove = () =>
    confirm(`Remove ${name}?`, "Its folder moves to the gateway's trash.", "Remove", () =>
      intent("skills-remove", {
        profile,
        skillKey,
        source,
        baseDir,
        workspaceDir,
        managedSkillsDir,
      }),
    );
  const choices = () => [
    ...(lacks(skill).length ? (skill.install ?? []) : []).map(({ id, label }) => ({
      label: `${label}…`,
      icon: Download,
      choose: () => install(id, label),
    })),
    !!skill.primaryEnv && {
      label: "Set its key…",
      icon: KeyRound,
      choose: () => openDialog(<SkillKey profile={profile} skill={skill} />),
    },
    {
      label: `Turn ${disabled ? "on" : "off"} for all agents`,
      icon: Power,
      choose: () => intent("skills-update", { profile, skillKey, enabled: disabled }),
    },
    REMOVABLE.includes(source) &&
      !!findProfile(profile)?.folder && {
        label: "Remove…",
        icon: Trash2,
        danger: true,
        choose: remove,
      },
  ];
  return (
    <li class="setting">
      <div class="grow">
        <div class="row wrap">
          <strong>{name}</strong>
          {disabled && <Badge state="disabled">Off for all agents</Badge>}
          {lacks(skill).length > 0 && <span class="faint">Needs {lacks(skill).join(", ")}</span>}
        </div>
        <p class="muted brief">{skill.description}</p>
      </div>
      {can("admin") ? (
        <>
          <Switch label={name} on={found.allowed.includes(name)} onChange={toggle} />
          <Menu label={`Actions for ${name}`} choices={choices} />
        </>
      ) : (
        <span>{found.allowed.includes(name) ? "On" : "Off"}</span>
      )}
    </li>
  );
}

function SkillKey({ profile, skill }: { profile: string; skill: Described }) {
  const key = useSignal("");
  const save = () =>
    intent("skills-update", { profile, skillKey: skill.skillKey, apiKey: key.value.trim() });
  return (
    <FormDialog title={`The key for ${skill.name}`} submit="Save" onSubmit={save}>
      <Field
        label={skill.primaryEnv ?? "Key"}
        type="password"
        value={key}
        required
        hint="The gateway stores it, for all its agents."
      />
    </FormDialog>
  );
}
