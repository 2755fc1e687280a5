import { Box, Pencil, Plug, Plus, Star, Trash2, Unplug } from "lucide-preact";
import { call } from "../api/http";
import type { Profile } from "../api/schema";
import { profilePath } from "../paths";
import { profiles } from "../state/fleet";
import { can } from "../state/link";
import { LinkButton } from "../ui/buttons";
import { confirm } from "../ui/dialog";
import { Badge } from "../ui/marks";
import { Menu } from "../ui/menu";
import { Explained } from "../ui/sentence";
import { Loaded } from "../ui/states";
import { SettingsPage } from "./frame";
import { KINDS } from "./kinds";

const ORIGINS = { saved: "", config: "from the config file", discovered: "found on this machine" };

export function Profiles() {
  return (
    <SettingsPage
      actions={
        can("admin") && (
          <LinkButton tone="primary" icon={Plus} href="/settings/new-profile">
            Add a runtime
          </LinkButton>
        )
      }
    >
      <Loaded from={profiles}>
        {(found) => (
          <ul class="list">
            {found.map((profile) => (
              <Row key={profile.name} profile={profile} only={found.length === 1} />
            ))}
          </ul>
        )}
      </Loaded>
    </SettingsPage>
  );
}

function Row({ profile, only }: { profile: Profile; only: boolean }) {
  const { name, kind, status, origin } = profile;
  const put = (changes: { default?: boolean }) =>
    call("PUT /api/studio/profiles/{name}", { name, ...changes });
  const remove = () =>
    confirm(
      `Remove ${name}?`,
      "Clawplane forgets its token, and its open runs end. Its history stays.",
      "Remove",
      () => call("DELETE /api/studio/profiles/{name}", { name }),
    );
  const disconnect = () => call("POST /api/runtime/disconnect", { profile: name });
  const choices = () => [
    kind === "managed"
      ? { label: "Workers", icon: Box, href: "/settings/workers" }
      : { label: origin === "config" ? "Test" : "Edit", icon: Pencil, href: profilePath(name) },
    !profile.default && {
      label: "Make the default",
      icon: Star,
      choose: () => put({ default: true }),
    },
    status === "stopped"
      ? { label: "Connect", icon: Plug, choose: () => put({}) }
      : { label: "Disconnect", icon: Unplug, choose: disconnect },
    origin === "saved" && !only && { label: "Remove…", icon: Trash2, danger: true, choose: remove },
  ];
  const facts = [KINDS[kind]?.title ?? kind, profile.url, profile.model, ORIGINS[origin]];
  return (
    <li class="setting">
      <div class="grow">
        <div class="row">
          <strong class="cut">{name}</strong>
          <Badge state={status} />
          {profile.default && <span class="faint">Default</span>}
        </div>
        <p class="muted dotted">{facts.map((fact) => fact && <span>{fact}</span>)}</p>
        {status !== "connected" && profile.error && (
          <p class="bad">
            <Explained error={profile.error} remedy={profile.remedy} />
          </p>
        )}
      </div>
      {can("admin") && <Menu label={`Actions for ${name}`} choices={choices} />}
    </li>
  );
}
