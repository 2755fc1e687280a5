// One modal at a time, which any screen can open.

import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./buttons";
import { Form } from "./form";

export const dialog = signal<VNode>();

export function openDialog(content: VNode): void {
  dialog.value = content;
}

export function closeDialog(): void {
  dialog.value = undefined;
}

interface Props {
  title: string;
  /** A palette has no heading, and a click beside it closes it. A form's text is safe from that. */
  light?: boolean;
  children: ComponentChildren;
}

export function Dialog({ title, light, children }: Props) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    element.current?.showModal();
    return () => queueMicrotask(() => opener?.focus());
  }, []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape closes it too
    <dialog
      ref={element}
      class={light ? "palette" : ""}
      aria-label={title}
      onClose={closeDialog}
      onClick={(event) => light && event.target === element.current && closeDialog()}
    >
      {!light && <h2>{title}</h2>}
      {children}
    </dialog>
  );
}

export function FormDialog({ title, onSubmit, ...form }: Parameters<typeof Form>[0] & Props) {
  const own = useRef(dialog.peek()).current;
  async function submit() {
    await onSubmit();
    if (dialog.value === own) closeDialog();
  }
  return (
    <Dialog title={title}>
      <Form {...form} onSubmit={submit} buttons={<Button onClick={closeDialog}>Cancel</Button>} />
    </Dialog>
  );
}

export function confirm(title: string, text: string, submit: string, deed: () => Promise<unknown>) {
  openDialog(
    <FormDialog title={title} submit={submit} onSubmit={deed} danger>
      <p class="muted">{text}</p>
    </FormDialog>,
  );
}
