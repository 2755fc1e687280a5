import type { ComponentChildren } from "preact";
import { can } from "../state/link";
import { Page } from "../ui/page";

export function SettingsPage(props: { actions?: ComponentChildren; children: ComponentChildren }) {
  return (
    <Page
      narrow
      title="Settings"
      tabs={[
        ["/settings", "Runtimes"],
        ["/settings/channels", "Channels"],
        ["/settings/workers", "Workers"],
        can("admin") && ["/settings/tokens", "Tokens"],
        can("admin") && ["/settings/audit", "Audit"],
        ["/settings/browser", "This browser"],
      ]}
      {...props}
    />
  );
}
