import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { Failure } from "../api/http";
import { useAction } from "../state/action";
import { Button } from "./buttons";
import { Problem } from "./states";

export type Option = readonly [value: string, label: string];

interface FormProps {
  submit: string;
  onSubmit: () => Promise<unknown>;
  danger?: boolean;
  disabled?: boolean;
  /** Buttons to put before the one that submits. */
  buttons?: ComponentChildren;
  children: ComponentChildren;
}

/** A failure is shown in place, and what was typed stays. */
export function Form({ submit, onSubmit, danger, disabled, buttons, children }: FormProps) {
  const failure = useSignal<Failure>();
  const { busy, run } = useAction((found) => {
    failure.value = found;
  });
  function send(event: Event) {
    event.preventDefault();
    failure.value = undefined;
    void run(onSubmit);
  }
  return (
    <form class="form" onSubmit={send}>
      {children}
      {failure.value && <Problem failure={failure.value} />}
      <div class="row end">
        {buttons}
        <Button type="submit" tone={danger ? "danger" : "primary"} busy={busy} disabled={disabled}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

interface FieldProps {
  label: string;
  value: Signal<string>;
  hint?: ComponentChildren;
  required?: boolean;
  placeholder?: string;
  /** Makes it a text area. */
  rows?: number;
  /** Makes it a choice. */
  options?: readonly Option[];
  type?: "password" | "time" | "datetime-local" | "number";
  /** It is a name, an address or an expression, which a phone must not correct. */
  code?: boolean;
  readOnly?: boolean;
}

export function Field({ label, value, hint, rows, options, type, code, ...rest }: FieldProps) {
  const id = useId();
  const shared = {
    id,
    ...rest,
    value: value.value,
    "aria-describedby": hint ? `${id}-hint` : undefined,
    onInput: (event: Event) => {
      value.value = (event.target as HTMLInputElement).value;
    },
    ...(code && { class: "mono", spellcheck: false, autocapitalize: "off" as const }),
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {options ? (
        <select {...shared}>{optionsOf(options)}</select>
      ) : rows ? (
        <textarea {...shared} rows={rows} />
      ) : (
        <input
          {...shared}
          type={(type ?? "text") as "text"}
          step={type === "number" ? "any" : undefined}
          autocomplete={type === "password" ? "new-password" : "off"}
        />
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface PickProps<T extends string> {
  label: string;
  value: T;
  options: readonly (readonly [T, string])[];
  onChange: (value: T) => unknown;
}

/** A choice with no label to see, for toolbars. */
export function Select<T extends string>({ label, value, options, onChange }: PickProps<T>) {
  return (
    <select
      aria-label={label}
      title={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value as T)}
    >
      {optionsOf(options)}
    </select>
  );
}

interface SearchProps {
  label: string;
  /** Makes it the main thing in its toolbar. */
  hint?: string;
  text: string;
  onInput: (text: string) => void;
  focused?: boolean;
}

export function SearchBox({ label, hint, text, onInput, focused }: SearchProps) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (focused) input.current?.focus();
  }, []);
  return (
    <input
      ref={input}
      class={hint && "grow"}
      type="search"
      aria-label={label}
      placeholder={hint ?? label}
      value={text}
      onInput={(event) => onInput(event.currentTarget.value)}
    />
  );
}

export function Segments<T extends string>({ label, value, options, onChange }: PickProps<T>) {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {options.map(([own, text]) => (
        <label key={own}>
          <input type="radio" name={name} checked={own === value} onChange={() => onChange(own)} />
          {text}
        </label>
      ))}
    </div>
  );
}

/** It moves only when what it stands for has. */
export function Switch(props: { label: string; on: boolean; onChange: (on: boolean) => unknown }) {
  const { busy, run } = useAction();
  return (
    <button
      type="button"
      class="switch"
      role="switch"
      aria-label={props.label}
      aria-checked={props.on}
      aria-busy={busy}
      onClick={() => run(() => props.onChange(!props.on))}
    />
  );
}

function optionsOf(options: readonly Option[]) {
  return options.map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}
