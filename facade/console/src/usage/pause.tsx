import { CirclePause } from "lucide-preact";
import { intent } from "../api/http";
import { limits } from "../state/fleet";
import { can } from "../state/link";
import { Button } from "../ui/buttons";
import { Switch } from "../ui/form";
import { Time } from "../ui/marks";

export function setPaused(paused: boolean) {
  return intent(paused ? "fleet-pause" : "fleet-resume", {});
}

export function PauseSwitch() {
  const known = limits.data.value;
  if (!known || !can("operator")) return null;
  return (
    <div class="row">
      <span class="muted">Pause the fleet</span>
      <Switch label="Pause the fleet" on={Boolean(known.pause)} onChange={setPaused} />
    </div>
  );
}

export function PauseBanner() {
  const pause = limits.data.value?.pause;
  if (!pause) return null;
  return (
    <div class="banner warn" role="status">
      <CirclePause />
      <p class="grow">
        <strong>The fleet is paused.</strong> Nothing new starts.{" "}
        <span class="roomy">
          By {pause.by}, <Time at={pause.since} />
          {pause.reason && `: ${pause.reason}`}
        </span>
      </p>
      {can("operator") && <Button onClick={() => setPaused(false)}>Resume</Button>}
    </div>
  );
}
