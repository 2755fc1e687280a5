import { Check, RotateCcw, Settings2, SquarePen } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { intent } from "../api/http";
import { ProfileTrouble } from "../fleet/trouble";
import { agentPath, useQuery } from "../paths";
import { agents, findAgent, type Named } from "../state/fleet";
import { can } from "../state/link";
import { useWatched } from "../state/resource";
import { showsThinking, showsTools } from "../state/stored";
import { Button, LinkButton } from "../ui/buttons";
import { confirm } from "../ui/dialog";
import { Avatar, agentName, Badge } from "../ui/marks";
import { Menu } from "../ui/menu";
import { Page } from "../ui/page";
import { Composer } from "./composer";
import { Conversation, type Place } from "./conversation";
import { newSessionPath, Pickers, SessionMenu, useSessions } from "./sessions";
import { Transcript } from "./transcript";

export function Chat({ profile, agentId }: Named) {
  const [{ session = "main", at }] = useQuery();
  const sessionKey = `agent:${agentId}:${session}`.toLowerCase();
  return (
    <Session
      key={`${sessionKey} ${at}`}
      {...{ profile, agentId, sessionKey }}
      at={Number(at) || 0}
    />
  );
}

function Session({ at, ...place }: Place & { at: number }) {
  const conversation = useMemo(() => new Conversation(place, at), []);
  useWatched(conversation);
  const sessions = useSessions(place);
  const agent = findAgent(place);
  // A deleted agent's words stay in the log, and search leads to them.
  const gone = agents.data.value && !agent;
  return (
    <Page
      bare
      title={agentName(place)}
      back="/"
      lead={<Avatar agent={agent ?? place} />}
      actions={
        <>
          <div class="row grow">
            <span class="faint cut profile-name">{place.profile}</span>
            {agent && agent.state !== "idle" && (
              <span class="row roomy">
                <Badge state={agent.state} />
              </span>
            )}
          </div>
          <SessionMenu place={place} known={sessions} />
          {!gone && <Actions place={place} />}
        </>
      }
    >
      <Transcript conversation={conversation} at={at} />
      <div class="below">
        <ProfileTrouble name={place.profile} />
        {gone ? (
          <p class="notice">The fleet has no such agent now. What it once said stays here.</p>
        ) : (
          can("operator") && (
            <Composer conversation={conversation}>
              <Pickers place={place} known={sessions} />
            </Composer>
          )
        )}
      </div>
    </Page>
  );
}

function Actions({ place }: { place: Place }) {
  const { route } = useLocation();
  const reset = () =>
    confirm(
      "Reset this session?",
      "The agent forgets this conversation. You can still read and search it here.",
      "Reset",
      () => intent("sessions-reset", { profile: place.profile, key: place.sessionKey }),
    );
  const shown = (label: string, setting: typeof showsTools) => ({
    label,
    icon: Check,
    checked: setting.value,
    choose: () => {
      setting.value = !setting.value;
    },
  });
  return (
    <>
      {can("operator") && (
        <span class="roomy">
          <Button
            tone="quiet"
            icon={SquarePen}
            label="New session"
            onClick={() => route(newSessionPath(place))}
          />
        </span>
      )}
      <LinkButton
        tone="quiet"
        icon={Settings2}
        label="Agent settings"
        href={agentPath(place, "/settings")}
      />
      <Menu
        label="More"
        choices={() => [
          shown("Show thinking", showsThinking),
          shown("Show tool calls", showsTools),
          can("operator") && { label: "Reset this session…", icon: RotateCcw, choose: reset },
        ]}
      />
    </>
  );
}
