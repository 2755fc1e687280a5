// The frame of a screen.

import { signal } from "@preact/signals";
import { ChevronLeft } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { LinkButton } from "./buttons";

export const pageTitle = signal("");

interface Props {
  title: string;
  back?: string;
  /** Before and after the title. */
  lead?: ComponentChildren;
  actions?: ComponentChildren;
  tabs?: (readonly [href: string, label: string] | false)[];
  /** It lays out and scrolls its own content. */
  bare?: boolean;
  narrow?: boolean;
  children: ComponentChildren;
}

export function Page({ title, back, lead, actions, tabs, bare, narrow, children }: Props) {
  const { path } = useLocation();
  useLayoutEffect(() => {
    pageTitle.value = title;
  }, [title]);
  return (
    <>
      <header class="top">
        {back && <LinkButton href={back} tone="quiet" icon={ChevronLeft} label="Back" />}
        {lead}
        <h1 class="cut">{title}</h1>
        <div class="row end grow">{actions}</div>
      </header>
      {tabs && (
        <nav class="tabs" aria-label={title}>
          {tabs.map(
            (tab) =>
              tab && (
                <a
                  key={tab[0]}
                  href={tab[0]}
                  aria-current={tab[0].split("?")[0] === path ? "page" : undefined}
                >
                  {tab[1]}
                </a>
              ),
          )}
        </nav>
      )}
      {bare ? (
        children
      ) : (
        <div class="scroll">
          <div class={narrow ? "content narrow" : "content"}>{children}</div>
        </div>
      )}
    </>
  );
}

interface SectionProps {
  title: string;
  note?: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, note, actions, children }: SectionProps) {
  return (
    <section class="section" aria-label={title}>
      <div class="row">
        <h2>{title}</h2>
        <div class="row grow muted">{note}</div>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** One line of a list of settings. */
export function Setting(props: { title: string; text?: string; children?: ComponentChildren }) {
  return (
    <li class="setting">
      <div class="grow">
        <strong>{props.title}</strong>
        {props.text && <p class="muted">{props.text}</p>}
      </div>
      {props.children}
    </li>
  );
}

/** Names and their values. A row with no value is left out. */
export function Details({ rows }: { rows: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(rows).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
