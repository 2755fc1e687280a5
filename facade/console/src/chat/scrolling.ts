// Keeps a transcript still while turns come and go around it, or at its end while that grows.
// Safari has no scroll anchoring of its own, so the browser's is turned off for all.

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Conversation } from "./conversation";

const AT_END = 24;
// More is loaded this many screens before it is needed.
const AHEAD = 1.5;

export function useScrolling(conversation: Conversation) {
  const box = useRef<HTMLDivElement>(null);
  const away = useSignal(!conversation.following);
  const state = useRef({ top: 0, loading: false, anchor: null as HTMLElement | null, offset: 0 });

  function settle(top = box.current?.scrollTop ?? 0) {
    const [element, { anchor, offset }] = [box.current, state.current];
    if (!element) return;
    if (conversation.following) element.scrollTop = element.scrollHeight;
    else if (anchor?.isConnected && anchor.offsetTop !== offset)
      element.scrollTop = top + anchor.offsetTop - offset;
    note(element);
  }

  function onScroll() {
    const element = box.current;
    if (!element) return;
    const left = leftBelow(element);
    // Growth alone can leave a gap at the end for a moment, so only going up lets go of it.
    if (element.scrollTop < state.current.top && left > 2) conversation.following = false;
    else if (left < AT_END && !conversation.data.peek()?.newer) conversation.following = true;
    note(element);
  }

  /** A fold opens downwards, from where it was clicked. */
  function onClickCapture(event: Event) {
    if ((event.target as Element).closest("details:not([open])")) conversation.following = false;
  }

  function note(element: HTMLElement) {
    if (element.scrollHeight === element.clientHeight && !conversation.data.peek()?.newer)
      conversation.following ||= Boolean(conversation.data.peek());
    const turns = Array.from(element.querySelectorAll<HTMLElement>(".turn"));
    const anchor =
      turns.findLast((turn) => turn.offsetTop <= element.scrollTop) ?? turns[0] ?? null;
    Object.assign(state.current, { top: element.scrollTop, anchor, offset: anchor?.offsetTop });
    away.value = !conversation.following;
    void load(element);
  }

  async function load(element: HTMLElement) {
    const [view, near] = [conversation.data.peek(), element.clientHeight * AHEAD];
    if (!view || state.current.loading || conversation.failure.peek()) return;
    const older = element.scrollTop < near && conversation.hasOlder(view);
    if (!older && !(view.newer && leftBelow(element) < near)) return;
    state.current.loading = true;
    await (older ? conversation.loadOlder() : conversation.loadNewer());
    state.current.loading = false;
    requestAnimationFrame(() => settle());
  }

  // Read before the change, as a browser moves it by itself when the content gets shorter.
  const before = box.current?.scrollTop;
  useLayoutEffect(() => settle(before));

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => settle());
    for (const element of [box.current, box.current?.firstElementChild])
      if (element) observer.observe(element);
    return () => observer.disconnect();
  }, [conversation]);

  return { scroller: { ref: box, onScroll, onClickCapture }, away };
}

function leftBelow(element: HTMLElement): number {
  return element.scrollHeight - element.scrollTop - element.clientHeight;
}
