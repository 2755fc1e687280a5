// The memory of one agent, or of all the agents of a runtime.

import { useSignal } from "@preact/signals";
import { intent, type Request, read } from "../api/http";
import type { GetWiringResponse as Wired } from "../api/schema";
import { findProfile } from "../state/fleet";
import { can } from "../state/link";
import { useResource } from "../state/resource";
import { Button } from "../ui/buttons";
import { FormDialog, openDialog } from "../ui/dialog";
import { Field, Switch } from "../ui/form";
import { Setting } from "../ui/page";
import { Loaded } from "../ui/states";

type Change = Request<"POST /api/intents/wiring-set">;

const SWITCHES = [
  ["autoRecall", "Recall by itself", "Each message is sent with the facts that fit it."],
  ["autoCapture", "Save each exchange", "For the same agent, with the same user or channel."],
  ["shareCaptures", "Share those exchanges", "Every agent of the space can recall them."],
] as const;

export function Wiring({ profile, agentId }: { profile: string; agentId?: string }) {
  const wiring = useResource([profile, agentId], () => read("wiring", { profile, agentId }));
  async function change(changes: Change) {
    await intent("wiring-set", { profile, agentId, ...changes });
    await wiring.refresh();
  }
  function view(wired: Wired) {
    const editable = can("admin") && !wired.configured;
    const shared = wired.memory === "shared";
    const toggle = (title: string, text: string, on: boolean, to: (on: boolean) => Change) => (
      <Setting key={title} title={title} text={text}>
        {editable ? (
          <Switch label={title} on={on} onChange={(on) => change(to(on))} />
        ) : on ? (
          "On"
        ) : (
          "Off"
        )}
      </Setting>
    );
    const space = `The space is ${wired.space || "the default one"}.`;
    const reach = `It may message ${wired.mayMessage.join(", ") || "no other agent"}.`;
    return (
      <>
        {wired.configured && <p class="faint">These are set in the config file.</p>}
        <ul class="list">
          {toggle(
            "Shared memory",
            wired.outside ? `It is kept at ${wired.outside}.` : "Without it, only workspace files.",
            shared,
            (on) => ({ memory: on ? "shared" : "native" }),
          )}
          {shared &&
            SWITCHES.filter(
              ([key]) => key !== "shareCaptures" || wired.autoCapture || wired.outside,
            ).map(([key, title, text]) =>
              toggle(title, text, !!wired[key], (on) => ({ [key]: on })),
            )}
          <Setting title="Space and reach" text={`${space} ${reach}`}>
            {editable && !(agentId && findProfile(profile)?.kind === "openclaw") && (
              <Button onClick={() => openDialog(<Reach wired={wired} change={change} />)}>
                Change
              </Button>
            )}
          </Setting>
        </ul>
      </>
    );
  }
  return <Loaded from={wiring}>{view}</Loaded>;
}

function Reach({ wired, change }: { wired: Wired; change: (changes: Change) => Promise<void> }) {
  const space = useSignal(wired.space ?? "");
  const others = useSignal(wired.mayMessage.join("\n"));
  const save = () => change({ space: space.value, mayMessage: others.value.split(/[\s,]+/) });
  return (
    <FormDialog title="Space and reach" submit="Save" onSubmit={save}>
      <Field label="Space" value={space} code hint="Leave it empty for the default one." />
      <Field
        label="May message"
        value={others}
        rows={3}
        code
        hint="An address on each line, such as hermes/main. A * stands for anything."
      />
    </FormDialog>
  );
}
