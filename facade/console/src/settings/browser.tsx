import { capital } from "../format";
import { caller, signOut } from "../state/link";
import { theme } from "../state/stored";
import { Button } from "../ui/buttons";
import { Segments } from "../ui/form";
import { Setting } from "../ui/page";
import { SettingsPage } from "./frame";

const THEMES = (["system", "light", "dark"] as const).map((own) => [own, capital(own)] as const);

export function ThisBrowser() {
  const { name, role } = caller.value ?? {};
  return (
    <SettingsPage>
      <ul class="list">
        <Setting title="Theme">
          <Segments
            label="Theme"
            value={theme.value}
            options={THEMES}
            onChange={(chosen) => {
              theme.value = chosen;
            }}
          />
        </Setting>
        <Setting title={`Signed in as ${name}`} text={`This token has the ${role} role.`}>
          <Button onClick={signOut}>Sign out</Button>
        </Setting>
      </ul>
    </SettingsPage>
  );
}
