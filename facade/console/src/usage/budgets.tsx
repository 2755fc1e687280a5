import { useSignal } from "@preact/signals";
import { Gauge, Pencil, Plus, Trash2 } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { listen } from "../api/events";
import { intent } from "../api/http";
import type { Budget } from "../api/schema";
import { count, dollars } from "../format";
import { limits, named, profiles } from "../state/fleet";
import { can } from "../state/link";
import { agentOptions } from "../ui/agents";
import { Button } from "../ui/buttons";
import { FormDialog, openDialog } from "../ui/dialog";
import { Field, type Option } from "../ui/form";
import { agentName, Badge, Time, toneOf } from "../ui/marks";
import { Menu } from "../ui/menu";
import { Section } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { Meter } from "./charts";

const PERIODS = [
  ["month", "A month"],
  ["day", "A day"],
] as const;

export function Budgets() {
  useLayoutEffect(() => {
    void limits.refresh();
    return listen((event) => event.type === "run.usage" && void limits.refresh());
  }, []);
  return (
    <Section
      title="Budgets"
      actions={
        can("admin") && (
          <Button icon={Plus} onClick={() => openDialog(<BudgetForm />)}>
            New budget
          </Button>
        )
      }
    >
      <Loaded from={limits}>
        {({ budgets }) =>
          budgets.length ? (
            <ul class="list">
              {budgets.map((budget) => (
                <Row key={budget.scope + budget.period} budget={budget} />
              ))}
            </ul>
          ) : (
            <Empty icon={Gauge} title="No budgets">
              <p>
                A budget stops an agent, a runtime or the fleet at a number of tokens or dollars.
              </p>
            </Empty>
          )
        }
      </Loaded>
    </Section>
  );
}

function nameOf(scope: string): string {
  if (scope === "*") return "The whole fleet";
  const agent = named(scope);
  return agent.agentId ? `${agentName(agent)} · ${agent.profile}` : `All of ${scope}`;
}

function set(scope: string, period: string, caps: { tokens?: number; cost?: number }) {
  const whose = scope.includes("/") ? { agent: scope } : { profile: scope.replace("*", "") };
  return intent("budget-set", { ...whose, period: period as Budget["period"], ...caps });
}

function Row({ budget }: { budget: Budget }) {
  const { scope, period, state } = budget;
  const caps = [
    [budget.spentCost, budget.cost, dollars, ""],
    [budget.spentTokens, budget.tokens, count, " tokens"],
  ] as const;
  const choices = () => [
    { label: "Edit…", icon: Pencil, choose: () => openDialog(<BudgetForm old={budget} />) },
    { label: "Remove", icon: Trash2, danger: true, choose: () => set(scope, period, {}) },
  ];
  return (
    <li class="setting">
      <div class="grow stack tight">
        <div class="row wrap">
          <strong>{nameOf(scope)}</strong>
          {state !== "ok" && (
            <Badge state={state}>{state === "warning" ? "Nearly spent" : "Spent"}</Badge>
          )}
          <span class="faint">
            Starts again <Time at={budget.resetsAt} />
          </span>
        </div>
        {caps.map(
          ([spent, cap, words, unit]) =>
            cap !== null && (
              <>
                <Meter value={spent} most={cap} tone={toneOf(state)} />
                <p class="muted">{`${words(spent)} of ${words(cap)}${unit} a ${period}`}</p>
              </>
            ),
        )}
      </div>
      {can("admin") && <Menu label={`Actions for ${nameOf(scope)}`} choices={choices} />}
    </li>
  );
}

function BudgetForm({ old }: { old?: Budget }) {
  const scope = useSignal(old?.scope ?? "*");
  const period = useSignal<string>(old?.period ?? "month");
  const cost = useSignal(String(old?.cost ?? ""));
  const tokens = useSignal(String(old?.tokens ?? ""));
  const wide = ["*", ...(profiles.data.value ?? []).map((profile) => profile.name)];
  const scopes = [...wide.map((own): Option => [own, nameOf(own)]), ...agentOptions("").slice(1)];
  async function save() {
    if (!cost.value && !tokens.value) throw new Error("Give a cap in dollars, in tokens or both.");
    const same = (other: Budget) => other.scope === scope.value && other.period === period.value;
    if (!old && limits.data.value?.budgets.some(same))
      throw new Error(`There is a budget for that already. Edit it instead.`);
    const cap = (text: string) => (text ? Number(text) : undefined);
    await set(scope.value, period.value, { cost: cap(cost.value), tokens: cap(tokens.value) });
  }
  return (
    <FormDialog title={old ? nameOf(old.scope) : "New budget"} submit="Save" onSubmit={save}>
      {!old && (
        <div class="pair">
          <Field label="For" value={scope} options={scopes} />
          <Field label="Period" value={period} options={PERIODS} />
        </div>
      )}
      <div class="pair">
        <Field label="US dollars" value={cost} type="number" placeholder="No cap" />
        <Field label="Tokens" value={tokens} type="number" placeholder="No cap" />
      </div>
      <p class="muted">At a cap, running work is stopped and new work waits. Periods are in UTC.</p>
    </FormDialog>
  );
}
