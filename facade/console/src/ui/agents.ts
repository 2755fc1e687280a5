import { addressOf, agents } from "../state/fleet";
import type { Option } from "./form";

/** Every agent by its address, after a choice that stands for none. */
export function agentOptions(none: string): Option[] {
  const all = agents.data.value ?? [];
  return [["", none], ...all.map((a): Option => [addressOf(a), `${a.name} · ${a.profile}`])];
}
