// Which screen each address shows.

import { Compass, Lock, TriangleAlert } from "lucide-preact";
import type { ComponentType } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { exec } from "preact-iso/router";
import { AgentSettings } from "../agent/settings";
import { Channels } from "../channels/channels";
import { Chat } from "../chat/chat";
import { Fleet } from "../fleet/fleet";
import { Inbox } from "../inbox/inbox";
import { Workers } from "../managed/workers";
import { Entities } from "../memory/entities";
import { EntityPage } from "../memory/entity";
import { FactPage } from "../memory/fact";
import { Memory } from "../memory/facts";
import { MemoryRuntimes } from "../memory/runtimes";
import { Search } from "../search/search";
import { Audit } from "../settings/audit";
import { ThisBrowser } from "../settings/browser";
import { EditProfile, NewProfile } from "../settings/profile-form";
import { Profiles } from "../settings/profiles";
import { Tokens } from "../settings/tokens";
import { can } from "../state/link";
import { LinkButton } from "../ui/buttons";
import { Page } from "../ui/page";
import { Empty } from "../ui/states";
import { Usage } from "../usage/usage";
import { Handoffs } from "../work/chains";
import { JobPage } from "../work/job";
import { Jobs } from "../work/jobs";
import { SchedulePage } from "../work/schedule";
import { Schedules } from "../work/schedules";

// biome-ignore lint/suspicious/noExplicitAny: a screen's props are the names in its pattern
const SCREENS: [pattern: string, screen: ComponentType<any>, role?: "admin"][] = [
  ["/", Fleet],
  ["/agents/:profile/:agentId", Chat],
  ["/agents/:profile/:agentId/settings/:tab?", AgentSettings],
  ["/inbox", Inbox],
  ["/work", Jobs],
  ["/work/jobs/:jobId", JobPage],
  ["/work/schedules", Schedules],
  ["/work/schedules/:id", SchedulePage],
  ["/work/handoffs", Handoffs],
  ["/memory", Memory],
  ["/memory/facts/:id", FactPage],
  ["/memory/entities", Entities],
  ["/memory/entities/:slug", EntityPage],
  ["/memory/runtimes", MemoryRuntimes],
  ["/usage", Usage],
  ["/search", Search],
  ["/settings", Profiles],
  ["/settings/new-profile", NewProfile, "admin"],
  ["/settings/profiles/:name", EditProfile, "admin"],
  ["/settings/channels", Channels],
  ["/settings/workers", Workers],
  ["/settings/tokens", Tokens, "admin"],
  ["/settings/audit", Audit, "admin"],
  ["/settings/browser", ThisBrowser],
];

export function Screen({ path }: { path: string }) {
  const [error] = useErrorBoundary(console.error);
  if (error) return <Nowhere icon={TriangleAlert} title="This page failed" text={String(error)} />;
  return <Matching path={path} />;
}

function Matching({ path }: { path: string }) {
  for (const [pattern, View, role] of SCREENS) {
    const match = exec(path, pattern);
    if (match && role && !can(role))
      return (
        <Nowhere icon={Lock} title="This page is for admins" text="Your token has a lower role." />
      );
    if (match) return <View {...match.params} />;
  }
  return <Nowhere icon={Compass} title="There is no such page" />;
}

function Nowhere({ text, ...empty }: Parameters<typeof Empty>[0] & { text?: string }) {
  return (
    <Page title={empty.title}>
      <Empty {...empty}>
        <p>{text}</p>
        <LinkButton href="/">Go to the fleet</LinkButton>
      </Empty>
    </Page>
  );
}
