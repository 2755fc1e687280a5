// An agent's sessions, and the model and thinking level of the one that is open.

import { Check, ChevronDown, Plus } from "lucide-preact";
import { modelOptions, qualified, useModels } from "../agent/models";
import { nameOf, sessionOf } from "../api/events";
import { intent, read } from "../api/http";
import type { Session } from "../api/schema";
import { capital, sessionName } from "../format";
import { chatPath } from "../paths";
import { act } from "../state/action";
import { findAgent, findProfile, isConnected, offers } from "../state/fleet";
import { can } from "../state/link";
import { useResource } from "../state/resource";
import { Select } from "../ui/form";
import { Time } from "../ui/marks";
import { Menu } from "../ui/menu";
import type { Place } from "./conversation";

interface Thinks {
  thinkingOptions?: string[];
}
export interface Sessions {
  sessions: (Session & Thinks)[];
  defaults?: Thinks;
}

// What a model that Clawplane calls itself can be asked for.
const LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

export function useSessions({ profile, agentId }: Place) {
  const own = `agent:${agentId.toLowerCase()}:`;
  const load = (): Promise<Sessions> => read("sessions", { profile, agentId, limit: 200 });
  return useResource([profile, agentId], load, {
    on: (event) =>
      event.profile === profile &&
      /^(run\.ended|sessions\.changed|runtime\.status)$/.test(nameOf(event)) &&
      (sessionOf(event) ?? own).startsWith(own),
  }).data.value;
}

export function newSessionPath(place: Place): string {
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
  const name = local.toISOString().slice(0, 19).replace("T", "-").replaceAll(":", "");
  return chatPath({ ...place, sessionKey: `chat-${name}` });
}

export function SessionMenu({ place, known }: { place: Place; known?: Sessions }) {
  function choices() {
    const updated = new Map(known?.sessions.map((s) => [s.key.toLowerCase(), s.updatedAt]));
    const main = findAgent(place)?.sessionKey.toLowerCase() ?? place.sessionKey;
    const sessions = [...new Set([main, place.sessionKey, ...updated.keys()])].map((sessionKey) => {
      const at = updated.get(sessionKey);
      return {
        label: sessionName(sessionKey),
        icon: Check,
        checked: sessionKey === place.sessionKey,
        note: at ? <Time at={at} /> : undefined,
        href: chatPath({ ...place, sessionKey }),
      };
    });
    const start = { label: "New session", icon: Plus, href: newSessionPath(place) };
    return [can("operator") && start, ...sessions];
  }
  return (
    <Menu label="Sessions" choices={choices}>
      <span class="cut">{sessionName(place.sessionKey)}</span>
      <ChevronDown />
    </Menu>
  );
}

export function Pickers({ place, known }: { place: Place; known?: Sessions }) {
  const { profile } = place;
  const models = useModels(profile);
  if (!known || !models?.length || !isConnected(profile)) return null;
  const session = known.sessions.find((row) => row.key.toLowerCase() === place.sessionKey);
  const own = qualified(models, findAgent(place)?.model);
  const model = qualified(models, session?.model, session?.modelProvider) || own;
  const thinks =
    findProfile(profile)?.kind === "claude-code" ||
    models.some((m) => `${m.provider}/${m.id}` === model && m.reasoning);
  const levels = offers(profile, "history")
    ? (session?.thinkingOptions ?? known.defaults?.thinkingOptions ?? [])
    : LEVELS.filter(() => thinks);
  const sync = (change: { model?: string | null; thinkingLevel?: string | null }) =>
    act(() => intent("session-settings-sync", { ...place, ...change }));
  return (
    <>
      <Select
        label="Model"
        value={model}
        options={modelOptions(models, model)}
        onChange={(chosen) => sync({ model: chosen === own ? null : chosen || null })}
      />
      {levels.length > 1 && (
        <Select
          label="Thinking"
          value={session?.thinkingLevel ?? ""}
          options={["", ...levels].map((l) => [l, `Thinking: ${capital(l || "default")}`] as const)}
          onChange={(level) => sync({ thinkingLevel: level || null })}
        />
      )}
    </>
  );
}
