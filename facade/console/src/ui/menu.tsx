import { useSignal } from "@preact/signals";
import { Ellipsis, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { act } from "../state/action";
import { dressed } from "./buttons";

export interface Choice {
  label: string;
  icon?: LucideIcon;
  note?: ComponentChildren;
  checked?: boolean;
  danger?: boolean;
  /** If it returns a promise, a failure is shown. */
  choose?: () => unknown;
  href?: string;
}

interface Props {
  label: string;
  /** Asked for only when the menu opens. */
  choices: () => (Choice | false | undefined)[];
  children?: ComponentChildren;
}

const GAP = 4;

export function Menu({ label, choices, children }: Props) {
  const id = useId();
  const open = useSignal(false);
  const button = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);

  function place() {
    const [at, menu] = [button.current?.getBoundingClientRect(), list.current];
    if (!at || !menu || !open.value) return;
    const fits = at.bottom + menu.offsetHeight + 2 * GAP < innerHeight;
    const left = at.left + menu.offsetWidth < innerWidth ? at.left : at.right - menu.offsetWidth;
    menu.style.left = `${Math.max(GAP, left)}px`;
    menu.style.top = `${fits ? at.bottom + GAP : Math.max(GAP, at.top - menu.offsetHeight - GAP)}px`;
    menu.querySelector("button")?.focus();
  }

  function move(event: KeyboardEvent) {
    if (event.key === "Tab") list.current?.hidePopover();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const items = Array.from(list.current?.querySelectorAll("button") ?? []);
    items.at((items.indexOf(event.target as HTMLButtonElement) + step) % items.length)?.focus();
  }

  return (
    <>
      <button
        type="button"
        ref={button}
        popovertarget={id}
        aria-haspopup="menu"
        {...dressed({ tone: "quiet", label, children, icon: children ? undefined : Ellipsis })}
      />
      <div
        id={id}
        ref={list}
        class="menu"
        role="menu"
        popover="auto"
        onKeyDown={move}
        onBeforeToggle={(event) => {
          open.value = event.newState === "open";
          requestAnimationFrame(place);
        }}
      >
        {open.value &&
          choices().map((choice) => choice && <Item {...choice} close={list.current} />)}
      </div>
    </>
  );
}

function Item(props: Choice & { close: HTMLElement | null }) {
  const { label, icon: Icon, note, checked, danger } = props;
  const { route } = useLocation();
  function choose() {
    props.close?.hidePopover();
    const outcome = props.href ? route(props.href) : props.choose?.();
    if (outcome instanceof Promise) void act(() => outcome);
  }
  const role =
    checked === undefined
      ? ({ role: "menuitem" } as const)
      : ({ role: "menuitemcheckbox", "aria-checked": checked } as const);
  return (
    <button type="button" {...role} class={danger ? "danger" : ""} onClick={choose}>
      {Icon && <Icon />}
      <span class="grow cut">{label}</span>
      {note && <span class="faint">{note}</span>}
    </button>
  );
}
