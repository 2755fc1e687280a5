import { ShieldQuestionMark } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { intent } from "../api/http";
import type { Approval } from "../api/schema";
import { capital, duration } from "../format";
import { useAction } from "../state/action";
import { now, second } from "../state/clock";
import { can } from "../state/link";
import { Button } from "../ui/buttons";
import { AgentLink, Badge, Command } from "../ui/marks";

type Decision = Approval["allowedDecisions"][number];

const DECISIONS: [Decision, string][] = [
  ["deny", "Deny"],
  ["allow-always", "Always allow"],
  ["allow-once", "Allow once"],
];
const URGENT_MS = 60_000;
const MOVING_MS = 500;

/** `place` is its place in the inbox. In a chat it has none, and the agent goes without saying. */
export function ApprovalCard({ approval, place }: { approval: Approval; place?: number }) {
  const { id, profile, state, host, cwd, reason, expiresAt } = approval;
  const { busy, run } = useAction();
  const card = useRef<HTMLElement>(null);
  const moving = useMoving(place);
  const where = [host && `on the ${host}`, cwd && `in ${cwd}`].filter(Boolean).join(", ");
  const open = state === "pending";
  function answer(decision: Decision) {
    // Its buttons are about to go. The next Tab then leads on from here.
    card.current?.focus({ preventScroll: true });
    void run(() => intent("exec-approval-resolve", { profile, id, decision }));
  }
  return (
    <section
      ref={card}
      tabIndex={-1}
      class={open ? "card approval open" : "card approval"}
      aria-label="Approval"
    >
      <div class="row">
        {place !== undefined ? (
          <AgentLink agent={approval} />
        ) : (
          <strong class="row">
            <ShieldQuestionMark /> {open ? "May it run this?" : "It asked to run this"}
          </strong>
        )}
        <div class="row end grow">
          {open ? expiresAt && <TimeLeft until={expiresAt} /> : <Outcome approval={approval} />}
        </div>
      </div>
      <Command text={approval.command} />
      {where && <p class="faint">{capital(where)}</p>}
      {reason && <p class="faint">{reason}</p>}
      {open && can("operator") && (
        <div class="row end wrap">
          {DECISIONS.filter(([own]) => approval.allowedDecisions.includes(own)).map(
            ([decision, label]) => (
              <Button
                key={decision}
                tone={decision === "allow-once" ? "primary" : undefined}
                busy={busy || moving}
                onClick={() => answer(decision)}
              >
                {label}
              </Button>
            ),
          )}
        </div>
      )}
    </section>
  );
}

/** A card that has just moved up takes no answer, which would be meant for the one before. */
function useMoving(place?: number): boolean {
  const [rested, rest] = useState(place);
  useEffect(() => {
    const timer = setTimeout(() => rest(place), MOVING_MS);
    return () => clearTimeout(timer);
  }, [place]);
  return rested !== place;
}

export function Outcome({ approval }: { approval: Approval }) {
  const always = approval.decision === "allow-always";
  return <Badge state={approval.state}>{always ? "Always allowed" : undefined}</Badge>;
}

function TimeLeft({ until }: { until: string }) {
  second.value;
  const left = Date.parse(until) - now();
  return (
    <time dateTime={until} class={left < URGENT_MS ? "bad" : "muted"}>
      {left > 0 ? `${duration(left)} left` : "Expiring"}
    </time>
  );
}
