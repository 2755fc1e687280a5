import { useSignal } from "@preact/signals";
import { asFailure, intent, read } from "../api/http";
import type { Profile } from "../api/schema";
import { profiles } from "../state/fleet";
import { can } from "../state/link";
import { useResource } from "../state/resource";
import { Button } from "../ui/buttons";
import { FormDialog, openDialog } from "../ui/dialog";
import { Field } from "../ui/form";
import { Section, Setting } from "../ui/page";
import { Loaded } from "../ui/states";
import { MemoryPage } from "./frame";
import { Wiring } from "./wiring";

export function MemoryRuntimes() {
  return (
    <MemoryPage>
      <p class="muted">These hold for each agent of a runtime, unless its own settings differ.</p>
      <Loaded from={profiles}>
        {(found) =>
          found.map((profile) => (
            <Section key={profile.name} title={profile.name}>
              {profile.kind === "openclaw" && profile.status === "connected" && (
                <GatewayTools profile={profile} />
              )}
              <Wiring profile={profile.name} />
            </Section>
          ))
        }
      </Loaded>
    </MemoryPage>
  );
}

function GatewayTools({ profile: { name: profile } }: { profile: Profile }) {
  const wiring = useResource([profile], () => read("wiring", { profile, withGateway: true }));
  async function connect(disconnect: boolean) {
    try {
      await intent("memory-connect", { profile, disconnect });
    } catch (error) {
      if (asFailure(error).code !== "INVALID_ARGUMENT") throw error;
      openDialog(<FromAfar profile={profile} />);
    }
  }
  return (
    <Loaded from={wiring}>
      {({ gatewayUrl: url }) => (
        <ul class="list">
          <Setting
            title="Tools"
            text={
              url ? `Its agents reach them at ${url}.` : "Its agents cannot save or search yet."
            }
          >
            {can("admin") && (
              <Button tone={url ? undefined : "primary"} onClick={() => connect(!!url)}>
                {url ? "Take away" : "Connect"}
              </Button>
            )}
          </Setting>
        </ul>
      )}
    </Loaded>
  );
}

function FromAfar({ profile }: { profile: string }) {
  const url = useSignal(location.origin);
  const connect = () => intent("memory-connect", { profile, url: url.value });
  return (
    <FormDialog title={`Connect ${profile}`} submit="Connect" onSubmit={connect}>
      <Field
        label="Clawplane's address"
        value={url}
        required
        code
        hint="As the gateway's machine reaches it."
      />
    </FormDialog>
  );
}
