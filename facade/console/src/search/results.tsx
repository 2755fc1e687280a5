import type { SearchResponseResult as Result } from "../api/schema";
import { chatPath } from "../paths";
import { agentName } from "../ui/marks";

export function pathOf(result: Result, q: string): string {
  return chatPath(result, { at: result.id, q });
}

export function speakerOf(result: Result): string {
  return result.role === "user" ? `To ${agentName(result)}` : agentName(result);
}

/** Finds any of the query's words. They are only letters and digits, so none is syntax. */
export function patternOf(query: string): RegExp {
  const words = query.match(/[\p{L}\p{N}]+/gu)?.sort((a, b) => b.length - a.length);
  return new RegExp(`(${words?.join("|") ?? "(?!)"})`, "giu");
}

export function Marked({ text, query }: { text: string; query: string }) {
  return text.split(patternOf(query)).map((piece, n) => (n % 2 ? <mark>{piece}</mark> : piece));
}
