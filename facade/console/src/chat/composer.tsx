import { ArrowUp, Square } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { intent } from "../api/http";
import { isConnected, limits, offers } from "../state/fleet";
import { Button } from "../ui/buttons";
import { type Conversation, isOpen } from "./conversation";
import { drafts, keyOf, post } from "./outbox";

// With a touch keyboard, Enter is the only way to a new line, and a focus covers half the screen.
const touch = matchMedia("(pointer: coarse)");

export function Composer(props: { conversation: Conversation; children: ComponentChildren }) {
  const { conversation } = props;
  const { place } = conversation;
  const input = useRef<HTMLTextAreaElement>(null);
  const text = drafts.value[keyOf(place)] ?? "";
  const busy = conversation.data.value?.turns.some(isOpen);
  const held = busy || !isConnected(place.profile) || limits.data.value?.pause;

  useLayoutEffect(() => {
    if (!touch.matches) input.current?.focus();
  }, []);

  function write(value: string) {
    drafts.value = { ...drafts.value, [keyOf(place)]: value || undefined };
  }

  function send(event: Event) {
    event.preventDefault();
    if (!text.trim()) return;
    post(place, text.trimEnd());
    write("");
    void conversation.jumpToEnd();
    input.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    // Safari ends a composition before the Enter that confirms it, which has this code.
    const composing = event.isComposing || event.keyCode === 229;
    if (event.key === "Enter" && !event.shiftKey && !composing && !touch.matches) send(event);
  }

  return (
    <form class="composer" onSubmit={send}>
      <div class="grown" data-text={text.slice(0, 2000)}>
        <textarea
          ref={input}
          rows={1}
          dir="auto"
          aria-label="Message"
          placeholder={held ? "Queue a message" : "Write a message"}
          value={text}
          onInput={(event) => write(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      </div>
      <div class="row">
        <div class="row grow pickers">{props.children}</div>
        {busy && offers(place.profile, "abort") && (
          <Button icon={Square} onClick={() => intent("chat-abort", place)}>
            Stop
          </Button>
        )}
        <Button type="submit" tone="primary" icon={ArrowUp} label="Send" disabled={!text.trim()} />
      </div>
    </form>
  );
}
