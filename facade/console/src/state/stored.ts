// What the browser remembers.

import { effect, type Signal, signal } from "@preact/signals";

export function stored<T>(storage: () => Storage, key: string, initial: T): Signal<T> {
  const value = signal(initial);
  // A browser may forbid storage, or be out of it. The value then lasts as long as the page.
  const attempt = (deed: () => void) => {
    try {
      deed();
    } catch (error) {
      console.warn(`${key} is not stored:`, error);
    }
  };
  attempt(() => {
    value.value = JSON.parse(storage().getItem(key) ?? "null") ?? initial;
  });
  effect(() => {
    const text = JSON.stringify(value.value);
    attempt(() => storage().setItem(key, text));
  });
  return value;
}

export const theme = stored<"system" | "light" | "dark">(() => localStorage, "theme", "system");
export const showsThinking = stored(() => localStorage, "thinking", true);
export const showsTools = stored(() => localStorage, "tools", true);
