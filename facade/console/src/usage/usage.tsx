import { ChartColumn } from "lucide-preact";
import { read } from "../api/http";
import type { GetUsageResponse } from "../api/schema";
import { count, dollars, plural, tokensOf } from "../format";
import { useQuery } from "../paths";
import { now } from "../state/clock";
import { useResource } from "../state/resource";
import { agentOptions } from "../ui/agents";
import { Segments, Select } from "../ui/form";
import { AgentLink } from "../ui/marks";
import { Page, Section } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { Budgets } from "./budgets";
import { ByDay, DAY_MS, type Measure, Ranking } from "./charts";
import { PauseSwitch } from "./pause";

const RANGES = ["7", "30", "90"].map((days) => [days, `${days} days`] as const);
const COST: Measure = { of: (totals) => totals.cost ?? 0, words: dollars };
const TOKENS: Measure = { of: tokensOf, words: count };

export function Usage() {
  const [{ days = "30", measure = "tokens", agent = "" }, setQuery] = useQuery();
  const span = RANGES.some(([own]) => own === days) ? Number(days) : 30;
  const load = () => {
    const since = new Date(now() - (span - 1) * DAY_MS).toISOString().slice(0, 10);
    return read("usage", { since, agentId: agent });
  };
  const usage = useResource([span, agent], load, { on: /^run\.(usage|ended)$/ });
  return (
    <Page title="Usage" actions={<PauseSwitch />}>
      <div class="toolbar">
        <Segments
          label="Range"
          value={days}
          options={RANGES}
          onChange={(days) => setQuery({ days })}
        />
        <Segments
          label="Measure"
          value={measure}
          options={[
            ["tokens", "Tokens"],
            ["cost", "Cost"],
          ]}
          onChange={(measure) => setQuery({ measure })}
        />
        <Select
          label="Agent"
          value={agent}
          options={agentOptions("All agents")}
          onChange={(agent) => setQuery({ agent })}
        />
      </div>
      <Loaded from={usage}>
        {(found) => <Spent usage={found} measure={measure === "cost" ? COST : TOKENS} />}
      </Loaded>
      <Budgets />
    </Page>
  );
}

function Spent({ usage, measure }: { usage: GetUsageResponse; measure: Measure }) {
  const { totals } = usage;
  const gaps = [
    totals.unpricedTokens > 0 && `${count(totals.unpricedTokens)} tokens have no known price.`,
    totals.uncountedRuns > 0 && `${plural(totals.uncountedRuns, "run")} reported no full count.`,
  ].filter(Boolean);
  if (!tokensOf(totals))
    return (
      <Empty icon={ChartColumn} title="Nothing was spent in these days">
        <p>{gaps.join(" ") || "Tokens and cost appear here as agents work."}</p>
      </Empty>
    );
  const figures = {
    Cost: totals.cost === null ? "Unknown" : `${gaps.length ? "≥ " : ""}${dollars(totals.cost)}`,
    Input: count(totals.input ?? 0),
    Output: count(totals.output ?? 0),
    Cached: count((totals.cacheRead ?? 0) + (totals.cacheWrite ?? 0)),
  };
  return (
    <>
      <div class="stack">
        <dl class="figures">
          {Object.entries(figures).map(([name, value]) => (
            <div key={name} class="card">
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        {gaps.length > 0 && <p class="faint">{gaps.join(" ")}</p>}
      </div>
      <Section title="By day" note="UTC">
        <ByDay usage={usage} measure={measure} />
      </Section>
      <div class="pair">
        <Section title="By agent">
          <Ranking
            rows={usage.byAgent}
            measure={measure}
            name={(row) => <AgentLink agent={row} />}
          />
        </Section>
        <Section title="By model">
          <Ranking
            rows={usage.byModel}
            measure={measure}
            name={(row) => row.model ?? "Not reported"}
          />
        </Section>
      </div>
    </>
  );
}
