// What a view shows while it has nothing else: loading, empty and failed.

import { CircleAlert, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Failure } from "../api/http";
import type { Pages } from "../state/pages";
import type { Resource } from "../state/resource";
import { Button } from "./buttons";
import { Explained } from "./sentence";

export function Empty(props: { icon: LucideIcon; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <props.icon />
      <h3>{props.title}</h3>
      {props.children}
    </div>
  );
}

export function Loading() {
  return (
    <div class="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

interface ProblemProps {
  failure: Pick<Failure, "message" | "remedy">;
  retry?: () => unknown;
}

export function Problem({ failure, retry }: ProblemProps) {
  return (
    <div class="notice bad" role="alert">
      <CircleAlert />
      <p class="grow">
        <Explained error={failure.message} remedy={failure.remedy} />
      </p>
      {retry && <Button onClick={retry}>Try again</Button>}
    </div>
  );
}

/** What was read stays on show if a later read fails. The shell says when all is out of reach. */
export function Loaded<T>(props: { from: Resource<T>; children: (data: T) => ComponentChildren }) {
  const [data, failure] = [props.from.data.value, props.from.failure.value];
  const told = failure?.code === "UNREACHABLE" && data !== undefined;
  return (
    <>
      {failure && !told && <Problem failure={failure} retry={() => props.from.refresh()} />}
      {data !== undefined ? props.children(data) : !failure && <Loading />}
    </>
  );
}

interface PagedProps<T> {
  from: Pages<T>;
  empty: ComponentChildren;
  children: (items: T[]) => ComponentChildren;
}

export function Paged<T>({ from, empty, children }: PagedProps<T>) {
  return (
    <Loaded from={from}>
      {({ items, next }) => (
        <>
          {items.length ? children(items) : empty}
          {next && (
            <div class="row middle">
              <Button onClick={() => from.more()}>Show more</Button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
