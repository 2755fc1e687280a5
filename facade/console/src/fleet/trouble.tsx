import { Unplug } from "lucide-preact";
import { profilePath } from "../paths";
import { findProfile } from "../state/fleet";
import { can } from "../state/link";
import { LinkButton } from "../ui/buttons";
import { Explained } from "../ui/sentence";

/** Why a profile is not connected, if it is not. */
export function ProfileTrouble({ name }: { name: string }) {
  const profile = findProfile(name);
  if (!profile || profile.status === "connected" || profile.status === "connecting") return null;
  return (
    <div class="notice warn" role="status">
      <Unplug />
      <p class="grow">
        <Explained error={profile.error ?? `${name} is not connected.`} remedy={profile.remedy} />
      </p>
      {can("admin") && <LinkButton href={profilePath(name)}>Fix</LinkButton>}
    </div>
  );
}
