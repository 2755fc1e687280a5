import { CalendarClock } from "lucide-preact";
import { intent, read } from "../api/http";
import type { Schedule } from "../api/schema";
import { oneLine } from "../format";
import { schedulePath } from "../paths";
import { can } from "../state/link";
import { pagesOf, usePages } from "../state/pages";
import { Switch } from "../ui/form";
import { agentName, Badge, Time } from "../ui/marks";
import { Empty, Paged } from "../ui/states";
import { WorkPage } from "./frame";
import { NewScheduleButton } from "./schedule-form";

// No event says that a schedule was set.
export const SCHEDULE_CHANGES = { on: /^(slot\.|runtime\.agents)/, everyMs: 15_000 };

export function Schedules() {
  return (
    <WorkPage actions={<NewScheduleButton />}>
      <ScheduleList />
    </WorkPage>
  );
}

export function titleOf(schedule: Schedule): string {
  return schedule.name || oneLine(schedule.message);
}

export function ScheduleList({ agent }: { agent?: string }) {
  const schedules = usePages(
    [agent],
    pagesOf("schedules", (pageToken) => read("schedules", { agentId: agent, pageToken })),
    SCHEDULE_CHANGES,
  );
  const empty = (
    <Empty icon={CalendarClock} title="No schedules yet">
      <p>A schedule sends an agent a message at set times, and keeps a record of each.</p>
    </Empty>
  );
  return (
    <Paged from={schedules} empty={empty}>
      {(found) => (
        <ul class="list">
          {found.map((schedule) => (
            <li key={schedule.id} class="line">
              <div class="grow">
                <a class="name cut" href={schedulePath(schedule.id)}>
                  {titleOf(schedule)}
                </a>
                <p class="faint dotted">
                  <span>{schedule.description}</span>
                  {!agent && <span>{agentName(schedule)}</span>}
                </p>
              </div>
              {!!schedule.slots?.missed && (
                <Badge state="missed">{`${schedule.slots.missed} missed`}</Badge>
              )}
              <span class="when">
                {schedule.enabled &&
                  (schedule.nextTimes[0] ? <Time at={schedule.nextTimes[0]} /> : "Ended")}
              </span>
              <Enabled schedule={schedule} />
            </li>
          ))}
        </ul>
      )}
    </Paged>
  );
}

export function Enabled({ schedule }: { schedule: Schedule }) {
  const { id, enabled } = schedule;
  if (!can("operator")) return !enabled && <Badge state="disabled">Off</Badge>;
  return (
    <Switch
      label={`${titleOf(schedule)} is on`}
      on={enabled}
      onChange={(enabled) => intent("schedule-set", { id, enabled })}
    />
  );
}
