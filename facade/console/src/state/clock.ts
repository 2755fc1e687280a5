// The server's time, so that a device with a wrong clock still shows the time that is left.

import { computed, signal } from "@preact/signals";

// The `Date` header is in whole seconds, and a second old at worst.
const NOISE_MS = 5000;
let offset = 0;

export const second = signal(Date.now());
export const minute = computed(() => Math.floor(second.value / 60_000));

export function now(): number {
  return Date.now() + offset;
}

export function noteServerTime(header: string | null): void {
  const ahead = Date.parse(header ?? "") - Date.now();
  if (!Number.isNaN(ahead)) offset = Math.abs(ahead) > NOISE_MS ? ahead : 0;
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

setInterval(() => {
  second.value = now();
}, 1000);
