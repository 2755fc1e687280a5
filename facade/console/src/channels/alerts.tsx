import { TriangleAlert } from "lucide-preact";
import { intent, read } from "../api/http";
import { can } from "../state/link";
import { Resource, useWatched } from "../state/resource";
import { Button, LinkButton } from "../ui/buttons";
import { Time } from "../ui/marks";
import { Section } from "../ui/page";

export const CHANNELS_PATH = "/settings/channels";

// The other kinds show where their cause does: on a runtime, a budget or a job.
const UNSEEN_ELSEWHERE = /^(delivery|stalled|connection|disk):/;
const alerts = new Resource(async () => (await read("alerts", {})).alerts, { everyMs: 5000 });

export function AlertBanner() {
  useWatched(alerts);
  const [first, ...more] = alerts.data.value?.filter(({ key }) => UNSEEN_ELSEWHERE.test(key)) ?? [];
  return first ? (
    <div class="banner warn" role="status">
      <TriangleAlert />
      <p class="grow brief">
        {first.text} {more.length > 0 && `And ${more.length} more.`}
      </p>
      <LinkButton href={CHANNELS_PATH}>Look</LinkButton>
    </div>
  ) : null;
}

export function Alerts() {
  useWatched(alerts);
  return alerts.data.value?.length ? (
    <Section title="Alerts">
      <ul class="list">
        {alerts.data.value.map(({ key, text, since }) => (
          <li key={key} class="setting">
            <div class="grow">
              <span>{text}</span>
              <p class="faint">
                <Time at={since} />
              </p>
            </div>
            {can("operator") && (
              <Button onClick={() => intent("alert-dismiss", { key })}>Dismiss</Button>
            )}
          </li>
        ))}
      </ul>
    </Section>
  ) : null;
}
