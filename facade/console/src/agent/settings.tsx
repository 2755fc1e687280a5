import { Bot } from "lucide-preact";
import { ProfileTrouble } from "../fleet/trouble";
import { Wiring } from "../memory/wiring";
import { agentPath } from "../paths";
import { agents, findAgent, findProfile, isConnected, type Named, offers } from "../state/fleet";
import { Avatar, agentName } from "../ui/marks";
import { Page } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { Instructions } from "./files";
import { General } from "./general";
import { Permissions } from "./permissions";
import { AgentSchedules } from "./schedules";
import { Skills } from "./skills";
import type { TabProps } from "./tab";

// One that needs something of the runtime is absent where the runtime lacks that.
const TABS = [
  { path: "", label: "General", View: General },
  { path: "/instructions", label: "Instructions", View: Instructions, needs: "agents" },
  { path: "/permissions", label: "Permissions", View: Permissions, needs: "permissions" },
  { path: "/skills", label: "Skills", View: Skills, needs: "skills" },
  { path: "/memory", label: "Memory", View: AgentMemory },
  { path: "/schedules", label: "Schedules", View: AgentSchedules },
] as const;

export function AgentSettings({ tab, profile, agentId }: Named & { tab?: string }) {
  const place = { profile, agentId };
  const agent = findAgent(place);
  const tabs = TABS.filter((each) => !("needs" in each) || offers(profile, each.needs));
  const shown = tabs.find(({ path }) => path === `/${tab}`) ?? TABS[0];
  return (
    <Page
      narrow
      title={agentName(place)}
      back={agentPath(place)}
      lead={<Avatar agent={agent ?? place} />}
      tabs={tabs.map(({ path, label }) => [agentPath(place, `/settings${path}`), label] as const)}
    >
      <ProfileTrouble name={profile} />
      <Loaded from={agents}>
        {() =>
          agent ? (
            findProfile(profile) && <shown.View agent={agent} connected={isConnected(profile)} />
          ) : (
            <Empty icon={Bot} title="There is no such agent" />
          )
        }
      </Loaded>
    </Page>
  );
}

function AgentMemory({ agent }: TabProps) {
  return <Wiring profile={agent.profile} agentId={agent.agentId} />;
}
