// Ctrl-K: goes to a screen, an agent or a message, or starts something.

import { useSignal } from "@preact/signals";
import { CirclePause, MessageSquare, Plug, Plus, Search, Workflow } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { read, withQuery } from "../api/http";
import { NewAgent, profilesForNewAgents } from "../fleet/changes";
import { chatPath } from "../paths";
import { DESTINATIONS } from "../shell/destinations";
import { addressOf, agents, limits } from "../state/fleet";
import { can } from "../state/link";
import { useResource } from "../state/resource";
import { useSettled } from "../state/typed";
import { closeDialog, confirm, Dialog, openDialog } from "../ui/dialog";
import { Avatar } from "../ui/marks";
import { setPaused } from "../usage/pause";
import { HandOff } from "../work/handoff-form";
import { ScheduleForm } from "../work/schedule-form";
import { Marked, pathOf, speakerOf } from "./results";

interface Entry {
  icon: ComponentChildren;
  label: string;
  note?: string;
  /** An address, or something to do. */
  go: string | (() => unknown);
}

const MOST = 6;

export function openPalette(): void {
  openDialog(<Palette />);
}

function Palette() {
  const { route } = useLocation();
  const text = useSignal("");
  const chosen = useSignal(0);
  const q = text.value.trim();
  const words = useSettled(q);
  const load = async () => (words ? (await read("search", { q: words, limit: MOST })).results : []);
  const messages = useResource([words], load).data.value ?? [];
  const fits = (name: string) =>
    q.split(/\s+/).every((word) => name.toLowerCase().includes(word.toLowerCase()));
  const begins = (name: string) => name.toLowerCase().startsWith(q.toLowerCase());
  const entries: Entry[] = [
    ...(agents.data.value ?? [])
      .filter((agent) => fits(`${agent.name} ${addressOf(agent)}`))
      .sort((a, b) => Number(begins(b.name)) - Number(begins(a.name)))
      .slice(0, MOST)
      .map((agent) => ({
        icon: <Avatar agent={agent} />,
        label: agent.name,
        note: agent.profile,
        go: chatPath(agent),
      })),
    ...commands().filter((entry) => begins(entry.label) || (q.length > 3 && fits(entry.label))),
    ...messages.map((result) => ({
      icon: <MessageSquare />,
      label: result.snippet,
      note: speakerOf(result),
      go: pathOf(result, words),
    })),
  ];
  if (q)
    entries.push({
      icon: <Search />,
      label: "All matching messages",
      go: withQuery("/search", { q }),
    });
  const index = Math.min(chosen.value, entries.length - 1);

  useLayoutEffect(() => {
    document.getElementById(`entry-${index}`)?.scrollIntoView({ block: "nearest" });
  }, [index]);

  function choose(entry?: Entry) {
    closeDialog();
    if (typeof entry?.go === "string") route(entry.go);
    else entry?.go();
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: entries.length - 1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (step) chosen.value = (index + step) % entries.length;
    else choose(entries[index]);
  }

  return (
    <Dialog title="Go to or search" light>
      <input
        role="combobox"
        aria-label="Go to or search"
        aria-expanded="true"
        aria-controls="entries"
        aria-activedescendant={`entry-${index}`}
        placeholder="Go to an agent, or search messages"
        value={text.value}
        onInput={(event) => {
          [text.value, chosen.value] = [event.currentTarget.value, 0];
        }}
        onKeyDown={onKeyDown}
      />
      <div id="entries" role="listbox" aria-label="Matches">
        {entries.map((entry, n) => (
          <button
            type="button"
            id={`entry-${n}`}
            role="option"
            tabIndex={-1}
            aria-selected={n === index}
            onClick={() => choose(entry)}
          >
            {entry.icon}
            <span class="grow cut">
              <Marked text={entry.label} query={q} />
            </span>
            <span class="faint cut">{entry.note}</span>
          </button>
        ))}
      </div>
    </Dialog>
  );
}

function commands(): Entry[] {
  const paused = Boolean(limits.data.value?.pause);
  const verb = paused ? "Resume" : "Pause";
  const places = DESTINATIONS.map(({ icon: Icon, label, href }) => ({
    icon: <Icon />,
    label,
    go: href,
  }));
  const deeds: (Entry | false)[] = [
    profilesForNewAgents().length > 0 && {
      icon: <Plus />,
      label: "New agent",
      go: () => openDialog(<NewAgent />),
    },
    { icon: <Plus />, label: "New schedule", go: () => openDialog(<ScheduleForm />) },
    { icon: <Workflow />, label: "Hand off a task", go: () => openDialog(<HandOff />) },
    can("admin") && { icon: <Plug />, label: "Add a runtime", go: "/settings/new-profile" },
    {
      icon: <CirclePause />,
      label: `${verb} the fleet`,
      go: () =>
        confirm(
          `${verb} the fleet?`,
          paused ? "Waiting work starts." : "Running work finishes, and nothing new starts.",
          verb,
          () => setPaused(!paused),
        ),
    },
  ];
  return [...places, ...(can("operator") ? deeds.filter((deed) => deed !== false) : [])];
}
