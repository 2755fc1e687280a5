import type { ComponentChildren } from "preact";
import { Page } from "../ui/page";

const TABS: [string, string][] = [
  ["/work", "Jobs"],
  ["/work/schedules", "Schedules"],
  ["/work/handoffs", "Handoffs"],
];

export function WorkPage(props: { actions?: ComponentChildren; children: ComponentChildren }) {
  return <Page title="Work" tabs={TABS} {...props} />;
}
