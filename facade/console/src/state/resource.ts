// Something that is read from the server, and read again whenever it may have changed.

import { batch, signal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { type LogEvent, listen, nameOf } from "../api/events";
import { asFailure, type Failure } from "../api/http";
import { sleep } from "./clock";

export interface Changes {
  /** The events after which it is read again: by name, or by a test. */
  on?: RegExp | ((event: LogEvent) => boolean);
  /** For changes that no event announces. */
  everyMs?: number;
}

const RETRY_MS = 3000;
const REST_MS = 60;
const open = new Set<{ refresh(): Promise<void> }>();

export function refreshAll(): void {
  for (const resource of open) void resource.refresh();
}

export class Resource<T> {
  readonly data = signal<T>();
  readonly failure = signal<Failure>();
  private last: Promise<void> = Promise.resolve();
  private next?: Promise<void>;
  private rested: Promise<void> = this.last;
  private retry?: number;

  constructor(
    private readonly load: (before: T | undefined) => Promise<T>,
    private readonly changes: Changes = {},
  ) {}

  /** Keeps it current until the returned function is called. */
  watch(): () => void {
    const { on, everyMs } = this.changes;
    const deafen = listen((event) => {
      if (on instanceof RegExp ? on.test(nameOf(event)) : on?.(event)) void this.refresh();
    });
    const poll = everyMs && setInterval(() => document.hidden || this.poll(), everyMs);
    open.add(this);
    return () => {
      open.delete(this);
      deafen();
      clearInterval(poll);
    };
  }

  /** What has never been read, as before a sign-in, is left alone. */
  poll(): void {
    if (this.data.peek() !== undefined) void this.refresh();
  }

  /** Reads come one at a time, and however many are asked for meanwhile share the next. */
  refresh(): Promise<void> {
    this.next ??= this.last
      .then(() => this.rested)
      .then(() => {
        this.next = undefined;
        return this.change(this.load);
      });
    return this.next;
  }

  /** Takes its turn among the reads. */
  change(step: (before: T | undefined) => Promise<T>): Promise<void> {
    this.last = this.last.then(async () => {
      const began = performance.now();
      try {
        const data = await step(this.data.peek());
        batch(() => {
          this.data.value = data;
          this.failure.value = undefined;
        });
      } catch (error) {
        this.fail(asFailure(error));
      }
      // A busy fleet's events must not keep the server reading for us.
      this.rested = sleep(Math.min(REST_MS + 2 * (performance.now() - began), 1000));
    });
    return this.last;
  }

  private fail(failure: Failure): void {
    this.failure.value = failure;
    clearTimeout(this.retry);
    if (failure.temporary)
      this.retry = setTimeout(() => open.has(this) && this.refresh(), RETRY_MS);
  }
}

export function useWatched<T>(resource: Resource<T>): void {
  useLayoutEffect(() => {
    void resource.refresh();
    return resource.watch();
  }, [resource]);
}

/** A change of `key` starts afresh. */
export function useResource<T>(
  key: unknown[],
  load: (before: T | undefined) => Promise<T>,
  changes?: Changes,
) {
  const resource = useMemo(() => new Resource(load, changes), key);
  useWatched(resource);
  return resource;
}
