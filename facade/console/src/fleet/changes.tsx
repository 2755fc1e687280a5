// Creating, renaming, deleting and restoring agents.

import { useSignal } from "@preact/signals";
import { useLocation } from "preact-iso/router";
import { intent } from "../api/http";
import type { Agent, Profile } from "../api/schema";
import { agentPath } from "../paths";
import { toast } from "../state/action";
import { agents, type Named, offers, profiles } from "../state/fleet";
import { can } from "../state/link";
import { confirm, FormDialog, openDialog } from "../ui/dialog";
import { Field } from "../ui/form";

export function profilesForNewAgents(): Profile[] {
  const all = can("operator") ? (profiles.data.value ?? []) : [];
  return all.filter((p) => p.status === "connected" && p.capabilities.includes("agents"));
}

export function NewAgent() {
  const { route } = useLocation();
  const open = profilesForNewAgents();
  const name = useSignal("");
  const profile = useSignal((open.find((p) => p.default) ?? open[0])?.name ?? "");
  async function create() {
    const { agentId } = await intent("agent-create", { profile: profile.value, name: name.value });
    await agents.refresh();
    route(agentPath({ profile: profile.value, agentId }));
  }
  return (
    <FormDialog title="New agent" submit="Create" onSubmit={create}>
      <Field label="Name" value={name} required placeholder="Release manager" />
      <Field
        label="Runtime"
        value={profile}
        options={open.map((p) => [p.name, p.name === p.kind ? p.name : `${p.name} · ${p.kind}`])}
        hint={offers(profile.value, "permissions") && "It will ask before it runs a command."}
      />
    </FormDialog>
  );
}

export function mayRename(agent: Agent): boolean {
  return can("operator") && offers(agent.profile, "agents");
}

export function mayDelete(agent: Agent): boolean {
  return can("admin") && offers(agent.profile, "agents") && agent.agentId !== "main";
}

export function rename(agent: Agent): void {
  openDialog(<Rename agent={agent} />);
}

function Rename({ agent: { profile, agentId, name: old } }: { agent: Agent }) {
  const name = useSignal(old);
  const save = () => intent("agent-rename", { profile, agentId, name: name.value });
  return (
    <FormDialog title={`Rename ${old}`} submit="Rename" onSubmit={save}>
      <Field label="Name" value={name} required hint={`Its address stays ${profile}/${agentId}.`} />
    </FormDialog>
  );
}

export function remove({ profile, agentId, name }: Agent, then?: () => void): void {
  const forgets = offers(profile, "history")
    ? ", but the gateway may forget its conversations"
    : "";
  confirm(
    `Delete ${name}?`,
    `It goes to the trash with its schedules. You can bring it back${forgets}.`,
    "Delete",
    async () => {
      const { trashId } = await intent("agent-delete", { profile, agentId });
      toast({ text: `Deleted ${name}.`, undo: () => restore({ profile, agentId, name }, trashId) });
      then?.();
    },
  );
}

export async function restore(agent: Named & { name: string }, trashId: string): Promise<void> {
  const { profile, agentId, name } = agent;
  const { note = "" } = await intent("agent-restore", { profile, agentId, trashId });
  toast({ text: `Restored ${name}. ${note}` });
}
