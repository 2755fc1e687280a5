// Numbers, times and names in words.

import type { Usage } from "./api/schema";

// Making a format takes several milliseconds, and using a kept one almost none.
const compact = once(() =>
  Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }),
);
const moments = once(() => Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "medium" }));
const days = once(() =>
  Intl.DateTimeFormat([], { month: "short", day: "numeric", timeZone: "UTC" }),
);
const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

export function count(value: number): string {
  return value < 1000 ? String(value) : compact().format(value);
}

export function plural(value: number, noun: string): string {
  return `${value} ${noun}${value === 1 ? "" : "s"}`;
}

export function dollars(value: number): string {
  const digits = value > 0 && value < 0.01 ? 4 : 2;
  return `$${value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: digits })}`;
}

export function tokensOf(usage: { [K in Exclude<keyof Usage, "cost">]: number | null }): number {
  const { input, output, cacheRead, cacheWrite } = usage;
  return (input ?? 0) + (output ?? 0) + (cacheRead ?? 0) + (cacheWrite ?? 0);
}

/** In its largest units, as in `1h 30m`. */
export function duration(ms: number, units = 2): string {
  let left = Math.max(0, Math.round(ms / 1000));
  const words = UNITS.slice(UNITS.findIndex(([, seconds]) => left >= seconds))
    .slice(0, units)
    .flatMap(([unit, seconds]) => {
      const whole = Math.floor(left / seconds);
      left -= whole * seconds;
      return whole ? `${whole}${unit}` : [];
    });
  return words.join(" ") || "0s";
}

export function moment(time: string | number): string {
  return moments().format(new Date(time));
}

export function day(date: string): string {
  return days().format(new Date(date));
}

export function capital(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

export function sessionName(key: string): string {
  return key.replace(/^agent:[^:]*:/, "");
}

/** A message on one line, without the marks of Markdown. */
export function oneLine(text: string): string {
  return text
    .slice(0, 300)
    .replace(/^ *(#+ |```\w*|\[\[reply_to[^\]]*\]\])|\*\*|`/gm, "")
    .replace(/\s+/g, " ")
    .trim();
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
