import { useSignal } from "@preact/signals";
import { Check, Copy, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useAction } from "../state/action";

interface Looks {
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
  tone?: "primary" | "danger" | "quiet";
  children?: ComponentChildren;
}

interface Props extends Looks {
  /** If it returns a promise, the button is busy until that ends, and a failure is shown. */
  onClick?: () => unknown;
  type?: "submit";
  busy?: boolean;
  disabled?: boolean;
}

export function Button({ onClick, type, busy, disabled, ...looks }: Props) {
  const action = useAction();
  const working = busy || action.busy;
  function click() {
    if (working) return;
    const outcome = onClick?.();
    if (outcome instanceof Promise) void action.run(() => outcome);
  }
  return (
    <button
      type={type ?? "button"}
      aria-busy={working}
      aria-disabled={working}
      disabled={disabled}
      onClick={click}
      {...dressed(looks)}
    />
  );
}

export function LinkButton({ href, ...looks }: Looks & { href: string }) {
  return <a href={href} {...dressed(looks)} />;
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const copied = useSignal(false);
  function copy() {
    // Unlike `navigator.clipboard`, this also works on a plain `http` address.
    const fill = (event: ClipboardEvent) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    copied.value = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    setTimeout(() => {
      copied.value = false;
    }, 1500);
  }
  return (
    <Button
      tone="quiet"
      icon={copied.value ? Check : Copy}
      label={copied.value ? "Copied" : label}
      onClick={copy}
    />
  );
}

export function dressed({ icon: Icon, label, tone, children }: Looks) {
  return {
    class: `button ${tone ?? ""} ${children ? "" : "square"}`,
    "aria-label": label,
    title: label,
    children: [Icon && <Icon key="icon" />, children],
  };
}
