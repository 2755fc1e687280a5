import type { SearchResponseResult as Result } from "../api/schema";
import { chatPath } from "../paths";
import { agentName } from "../ui/marks";

export function pathOf(result: Result): string {
  return chatPath(result, result.id);
}

export function speakerOf(result: Result): string {
  return result.role === "user" ? `To ${agentName(result)}` : agentName(result);
}

export function Marked({ text, query }: { text: string; query: string }) {
  // Only letters and digits, so that none is syntax in the pattern.
  const words = query.match(/[\p{L}\p{N}]+/gu)?.sort((a, b) => b.length - a.length);
  if (!words) return text;
  const pieces = text.split(new RegExp(`(${words.join("|")})`, "iu"));
  return pieces.map((piece, n) => (n % 2 ? <mark>{piece}</mark> : piece));
}
