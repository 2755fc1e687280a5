// Carries out what a person asks for, and says how it went.

import { signal, useSignal } from "@preact/signals";
import { asFailure, type Failure } from "../api/http";
import { refreshAll } from "./resource";

export interface Toast {
  text: string;
  failed?: boolean;
  undo?: () => Promise<unknown>;
}

const TOAST_MS = 4000;
const LONG_TOAST_MS = 15_000;

export const toasts = signal<Toast[]>([]);

export function toast(shown: Toast): void {
  toasts.value = [...toasts.value.slice(-2), shown];
  setTimeout(() => dismiss(shown), shown.undo || shown.failed ? LONG_TOAST_MS : TOAST_MS);
}

export function dismiss(shown: Toast): void {
  toasts.value = toasts.value.filter((other) => other !== shown);
}

function toastFailure({ message, remedy = "" }: Failure): void {
  toast({ text: `${message} ${remedy}`, failed: true });
}

/** Not every change has an event, so each is followed by reading the open views again. */
export async function act(deed: () => unknown, onFailure = toastFailure): Promise<void> {
  try {
    await deed();
  } catch (error) {
    onFailure(asFailure(error));
  }
  refreshAll();
}

/** One deed at a time, so that a double click does it once. */
export function useAction(onFailure?: (failure: Failure) => void) {
  const busy = useSignal(false);
  async function run(deed: () => unknown): Promise<void> {
    if (busy.value) return;
    busy.value = true;
    await act(deed, onFailure);
    busy.value = false;
  }
  return { busy: busy.value, run };
}
