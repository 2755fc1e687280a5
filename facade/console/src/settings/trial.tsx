// The connection test. While a gateway waits for this device to be approved, it goes on trying.

import { useSignal } from "@preact/signals";
import { CircleCheck, LoaderCircle } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { call } from "../api/http";
import type { TestProfileRequest, TestProfileResponse } from "../api/schema";
import { act } from "../state/action";
import { Command } from "../ui/marks";
import { Problem } from "../ui/states";

const PAIRING_MS = 3000;

/** An outcome holds only for the settings that were tried. `check` may refuse them first. */
export function useTrial(change: TestProfileRequest, check: () => void) {
  const last = useSignal<{ tried: string; outcome: TestProfileResponse }>();
  const tried = JSON.stringify(change);
  const outcome = last.value?.tried === tried ? last.value.outcome : undefined;

  async function run(): Promise<boolean> {
    check();
    const outcome = await call("POST /api/studio/profiles/{name}/test", change);
    last.value = { tried, outcome };
    return outcome.connected;
  }

  useEffect(() => {
    if (outcome?.reason !== "pairing_required") return;
    const timer = setTimeout(() => act(run), PAIRING_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  return { outcome, run };
}

export function TrialOutcome({ outcome }: { outcome?: TestProfileResponse }) {
  if (!outcome) return null;
  const { connected, detail, reason, error = "", remedy } = outcome;
  if (connected)
    return (
      <p class="notice good" role="status">
        <CircleCheck /> It works: {detail}.
      </p>
    );
  const command = reason === "pairing_required" && remedy?.match(/openclaw devices .*/)?.[0];
  if (!command) return <Problem failure={{ message: error, remedy }} />;
  return (
    <section class="card stack" aria-label="Pairing">
      <strong>The gateway wants to approve this device first</strong>
      <ol class="steps">
        <li>Open a terminal on the gateway's host.</li>
        <li>
          Run this there: <Command text={command} />
        </li>
        <li>Come back here. This page notices by itself.</li>
      </ol>
      <p class="row muted" role="status">
        <LoaderCircle class="spin" /> Waiting for the approval
      </p>
    </section>
  );
}
