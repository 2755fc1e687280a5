import { History, Pencil, Play, Trash2 } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { call, intent } from "../api/http";
import type { Schedule } from "../api/schema";
import { duration, moment } from "../format";
import { jobPath } from "../paths";
import { can } from "../state/link";
import { pagesOf, usePages } from "../state/pages";
import { useResource } from "../state/resource";
import { Button } from "../ui/buttons";
import { confirm, openDialog } from "../ui/dialog";
import { AgentLink, Badge } from "../ui/marks";
import { Menu } from "../ui/menu";
import { Details, Page, Section } from "../ui/page";
import { Empty, Loaded, Paged } from "../ui/states";
import { NextTimes, OVERLAPS, ScheduleForm } from "./schedule-form";
import { Enabled, SCHEDULE_CHANGES, titleOf } from "./schedules";

export function SchedulePage({ id }: { id: string }) {
  const load = async () => (await call("GET /api/runtime/schedules/{id}", { id })).schedule;
  const found = useResource([id], load, SCHEDULE_CHANGES);
  const shown = found.data.value;
  return (
    <Page
      narrow
      title={shown ? titleOf(shown) : "Schedule"}
      back="/work/schedules"
      actions={shown && <Actions schedule={shown} />}
    >
      <Loaded from={found}>
        {(schedule) => (
          <>
            <Details
              rows={{
                When: schedule.description,
                Next: schedule.enabled && schedule.nextTimes[0] && (
                  <NextTimes times={schedule.nextTimes} />
                ),
                Agent: <AgentLink agent={schedule} />,
                Session: schedule.thread ?? "A new one each time",
                "Delivers to": schedule.deliverTo,
                "If still running": OVERLAPS.find(([own]) => own === schedule.overlap)?.[1],
                "May start late by": duration(schedule.catchUpMs),
                "Stops after": schedule.maxRuns ? `${schedule.maxRuns} runs` : null,
              }}
            />
            <Section title="Message">
              <p class="card plain">{schedule.message}</p>
            </Section>
          </>
        )}
      </Loaded>
      <Slots id={id} counts={shown?.slots} />
    </Page>
  );
}

function Actions({ schedule }: { schedule: Schedule }) {
  const { route } = useLocation();
  const { id } = schedule;
  const run = async () => route(jobPath((await intent("schedule-run", { id })).jobId));
  const remove = () =>
    confirm(
      "Delete this schedule?",
      "Its jobs that have not started are cancelled.",
      "Delete",
      () => intent("schedule-remove", { id }).then(() => route("/work/schedules")),
    );
  return (
    <>
      <Enabled schedule={schedule} />
      {can("operator") && (
        <>
          <Button icon={Pencil} onClick={() => openDialog(<ScheduleForm old={schedule} />)}>
            Edit
          </Button>
          <Menu
            label="More"
            choices={() => [
              { label: "Run now", icon: Play, choose: run },
              { label: "Delete…", icon: Trash2, danger: true, choose: remove },
            ]}
          />
        </>
      )}
    </>
  );
}

function Slots({ id, counts }: { id: string; counts: Schedule["slots"] }) {
  const slots = usePages(
    [id],
    pagesOf("slots", (pageToken) =>
      call("GET /api/runtime/schedules/{id}/slots", { id, pageToken }),
    ),
    { on: (event) => event.type === "slot.recorded" && event.scheduleId === id },
  );
  const tally = Object.entries(counts ?? {}).filter(([, count]) => count);
  return (
    <Section title="Past times" note={tally.map(([word, count]) => `${count} ${word}`).join(" · ")}>
      <Paged from={slots} empty={<Empty icon={History} title="None has come yet" />}>
        {(found) => (
          <ul class="list">
            {found.map(({ at, outcome, reason, jobId }) => (
              <li key={at} class="line">
                <span class="state">
                  <Badge state={outcome} />
                </span>
                <div class="grow">
                  <a class="name" href={jobId ? jobPath(jobId) : undefined}>
                    {moment(at)}
                  </a>
                  {reason && <p class="muted">{reason}</p>}
                </div>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Section>
  );
}
