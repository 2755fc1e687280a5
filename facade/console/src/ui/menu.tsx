import { useSignal } from "@preact/signals";
import { Ellipsis, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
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
  const open = useSignal(false);
  const button = useRef<HTMLButtonElement>(null);
  // A press on the button closes an open menu, and its click must not open it again.
  const closing = useRef(false);
  function toggle() {
    open.value = !closing.current && !open.value;
    closing.current = false;
  }
  function close() {
    open.value = false;
  }
  return (
    <>
      <button
        type="button"
        ref={button}
        aria-haspopup="menu"
        aria-expanded={open.value}
        onPointerDown={() => {
          closing.current = open.value;
        }}
        onClick={toggle}
        {...dressed({ tone: "quiet", label, children, icon: children ? undefined : Ellipsis })}
      />
      {open.value && button.current && (
        <List anchor={button.current} choices={choices()} onClose={close} />
      )}
    </>
  );
}

interface ListProps {
  anchor: HTMLElement;
  choices: ReturnType<Props["choices"]>;
  onClose: () => void;
}

function List({ anchor, choices, onClose }: ListProps) {
  const list = useRef<HTMLDivElement>(null);
  const close = () => list.current?.hidePopover();

  useLayoutEffect(() => {
    const [at, menu] = [anchor.getBoundingClientRect(), list.current];
    if (!menu) return;
    anchor.focus(); // so that it gets the focus back
    menu.showPopover();
    const fits = at.bottom + menu.offsetHeight + 2 * GAP < innerHeight;
    const left = at.left + menu.offsetWidth < innerWidth ? at.left : at.right - menu.offsetWidth;
    const top = fits ? at.bottom + GAP : at.top - menu.offsetHeight - GAP;
    menu.style.left = `${Math.max(GAP, left)}px`;
    menu.style.top = `${Math.max(GAP, top)}px`;
    menu.querySelector("button")?.focus();
  }, [anchor]);

  function move(event: KeyboardEvent) {
    if (event.key === "Tab") close();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const items = Array.from(list.current?.querySelectorAll("button") ?? []);
    items.at((items.indexOf(event.target as HTMLButtonElement) + step) % items.length)?.focus();
  }

  return (
    <div
      ref={list}
      class="menu"
      role="menu"
      popover="auto"
      onKeyDown={move}
      onToggle={(event) => event.newState === "closed" && onClose()}
    >
      {choices.map((choice) => choice && <Item {...choice} close={close} />)}
    </div>
  );
}

function Item(props: Choice & { close: () => void }) {
  const { label, icon: Icon, note, checked, danger } = props;
  const { route } = useLocation();
  function choose() {
    props.close();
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
