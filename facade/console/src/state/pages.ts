// A list that the server gives a page at a time.

import { useMemo } from "preact/hooks";
import { type Changes, Resource, useWatched } from "./resource";

export interface Listed<T> {
  items: T[];
  /** The token of the page after these. */
  next: string | null;
}

export type Pager<T> = (pageToken: string) => Promise<Listed<T>>;

type PageOf<Key extends string> = Record<Key, unknown[]> & { nextPageToken: string | null };

export class Pages<T> extends Resource<Listed<T>> {
  constructor(
    private readonly pager: Pager<T>,
    changes?: Changes,
  ) {
    super((before) => gather(pager, { items: [], next: "" }, before?.items.length || 1), changes);
  }

  more(): Promise<void> {
    return this.change((had = { items: [], next: "" }) =>
      gather(this.pager, had, had.items.length + 1),
    );
  }
}

export function usePages<T>(key: unknown[], pager: Pager<T>, changes?: Changes): Pages<T> {
  const pages = useMemo(() => new Pages(pager, changes), key);
  useWatched(pages);
  return pages;
}

/** Pages through a route whose answers hold their items under `key`. */
export function pagesOf<Key extends string, P extends PageOf<Key>>(
  key: Key,
  ask: (pageToken: string) => Promise<P>,
): Pager<P[Key][number]> {
  return async (pageToken) => {
    const page = await ask(pageToken);
    return { items: page[key], next: page.nextPageToken };
  };
}

export async function everything<T>(pager: Pager<T>): Promise<T[]> {
  return (await gather(pager, { items: [], next: "" }, Infinity)).items;
}

/** A filtered page may be empty and still have a next one. */
async function gather<T>(pager: Pager<T>, had: Listed<T>, least: number): Promise<Listed<T>> {
  let { items, next } = had;
  while (next !== null && items.length < least) {
    const page = await pager(next);
    items = items.concat(page.items);
    next = page.next;
  }
  return { items, next };
}
