import type { ComponentChildren } from "preact";
import { read, withQuery } from "../api/http";
import { useQuery } from "../paths";
import { useResource } from "../state/resource";
import { Select } from "../ui/form";
import { Page } from "../ui/page";

// Memory is not in the log, so no event says that it has changed.
export const MEMORY_CHANGES = { everyMs: 5000 };

/** The space in the address, which every link within memory keeps. Empty is the default one. */
export function useSpace() {
  const [{ space = "" }] = useQuery();
  const pathTo = (rest = "", name: string | number = "") =>
    withQuery(`/memory${rest}${encodeURIComponent(name)}`, { space });
  return { space, pathTo };
}

export function MemoryPage(props: { actions?: ComponentChildren; children: ComponentChildren }) {
  const { pathTo } = useSpace();
  const tabs: [string, string][] = [
    [pathTo(), "Facts"],
    [pathTo("/entities"), "Entities"],
    [pathTo("/runtimes"), "Runtimes"],
  ];
  return <Page title="Memory" narrow tabs={tabs} {...props} />;
}

export function SpacePicker() {
  const [{ space = "" }, setQuery] = useQuery();
  const spaces = useResource([], () => read("memory/spaces", {})).data.value?.spaces ?? [];
  return spaces.length > 1 ? (
    <Select
      label="Space"
      value={spaces.some((each) => each.name === space && each.default) ? "" : space}
      options={spaces.map((each) => [each.default ? "" : each.name, each.title || each.name])}
      onChange={(space) => setQuery({ space })}
    />
  ) : null;
}
