// On a phone, this is the bar at the bottom.

import { Command } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import type { Agent } from "../api/schema";
import { agentPath, chatPath } from "../paths";
import { openPalette } from "../search/palette";
import { addressOf, agents, pending } from "../state/fleet";
import { Button } from "../ui/buttons";
import { Avatar, toneOf } from "../ui/marks";
import { DESTINATIONS } from "./destinations";
import { Logo } from "./logo";

const MOST_AGENTS = 24;

export function Sidebar() {
  const { path } = useLocation();
  const waiting = pending.data.value?.length ?? 0;
  const isAt = (href: string) => (`${path}/`.startsWith(`${href}/`) ? "page" : undefined);
  const shown = liveliest(agents.data.value ?? []);
  return (
    <aside class="sidebar">
      <div class="brand row">
        <Logo />
        <strong class="grow">Clawplane</strong>
        <Button
          tone="quiet"
          icon={Command}
          label="Go to or search (Ctrl-K)"
          onClick={openPalette}
        />
      </div>
      <nav aria-label="Main">
        {DESTINATIONS.map(({ href, label, icon: Icon }) => (
          <a key={href} href={href} aria-current={isAt(href)}>
            <Icon />
            <span class="grow">{label}</span>
            {href === "/inbox" && waiting > 0 && <span class="count">{waiting}</span>}
          </a>
        ))}
      </nav>
      <nav class="agents" aria-label="Agents">
        {shown.map((agent, n) => [
          agent.profile !== shown[n - 1]?.profile && <h2 key={agent.profile}>{agent.profile}</h2>,
          <a key={addressOf(agent)} href={chatPath(agent)} aria-current={isAt(agentPath(agent))}>
            <Avatar agent={agent} />
            <span class="grow cut">{agent.name}</span>
            {agent.state !== "idle" && (
              <span class={`dot ${toneOf(agent.state)}`} role="img" aria-label={agent.state} />
            )}
          </a>,
        ])}
      </nav>
    </aside>
  );
}

/** Of a large fleet, those that are busy or were last, in an order that does not move. */
function liveliest(all: Agent[]): Agent[] {
  const rank = ({ state, lastActiveAt }: Agent) =>
    state === "waiting" ? "b" : state === "running" ? "a" : (lastActiveAt ?? "");
  const ranked = all.toSorted((a, b) => Number(rank(b) > rank(a)) - Number(rank(b) < rank(a)));
  const chosen = new Set(ranked.slice(0, MOST_AGENTS));
  const isDemo = (agent: Agent) => Number(agent.profile === "demo");
  return all.filter((agent) => chosen.has(agent)).sort((a, b) => isDemo(a) - isDemo(b));
}
