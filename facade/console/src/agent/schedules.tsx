import { Play, Trash2 } from "lucide-preact";
import { intent, read } from "../api/http";
import type { ListCronJobsResponseJob } from "../api/schema";
import { duration, moment } from "../format";
import { toast } from "../state/action";
import { addressOf, offers } from "../state/fleet";
import { can } from "../state/link";
import { confirm } from "../ui/dialog";
import { Badge, Time } from "../ui/marks";
import { Menu } from "../ui/menu";
import { Section } from "../ui/page";
import { Loaded } from "../ui/states";
import { NewScheduleButton } from "../work/schedule-form";
import { ScheduleList } from "../work/schedules";
import { type TabProps, useFromRuntime } from "./tab";

/** As a gateway gives it. */
interface CronJob extends ListCronJobsResponseJob {
  schedule: { expr?: string; tz?: string; everyMs?: number; at?: string };
  payload: { message?: string; text?: string };
  state?: { nextRunAtMs?: number; lastStatus?: string };
}

export function AgentSchedules({ agent, connected }: TabProps) {
  const address = addressOf(agent);
  return (
    <>
      <Section title="Schedules" actions={<NewScheduleButton agent={address} />}>
        <ScheduleList agent={address} />
      </Section>
      {connected && offers(agent.profile, "cron") && <CronJobs agent={agent} connected />}
    </>
  );
}

function CronJobs({ agent }: TabProps) {
  const { profile, agentId } = agent;
  const jobs = useFromRuntime(agent, [], async () => {
    const all = (await read("cron", { profile })).jobs as CronJob[];
    const own = all.filter((job) => (job.agentId ?? "main") === agentId);
    return Promise.all(own.map(async (job) => ({ ...job, timing: await timingOf(job) })));
  });
  const choices = ({ id, name }: CronJob) => [
    {
      label: "Run now",
      icon: Play,
      choose: () =>
        intent("cron-run", { profile, id }).then(() => toast({ text: `Started ${name}.` })),
    },
    {
      label: "Delete…",
      icon: Trash2,
      danger: true,
      choose: () =>
        confirm(`Delete ${name}?`, "The gateway forgets it for good.", "Delete", () =>
          intent("cron-remove", { profile, id }),
        ),
    },
  ];
  if (!jobs.failure.value && !jobs.data.value?.length) return null;
  return (
    <Section title="The gateway's own cron jobs">
      <Loaded from={jobs}>
        {(found) => (
          <ul class="list">
            {found.map((job) => (
              <li key={job.id} class="setting">
                <div class="grow">
                  <strong>{job.name}</strong>
                  <p class="muted cut">
                    {job.timing} · {job.payload.message ?? job.payload.text}
                  </p>
                </div>
                {job.state?.lastStatus === "error" && <Badge state="failed" />}
                {job.enabled === false && <Badge state="disabled">Off</Badge>}
                <span class="when">
                  {job.state?.nextRunAtMs && <Time at={job.state.nextRunAtMs} />}
                </span>
                {can("operator") && (
                  <Menu label={`Actions for ${job.name}`} choices={() => choices(job)} />
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

async function timingOf({ schedule: { expr = "", tz, everyMs, at } }: CronJob): Promise<string> {
  if (everyMs) return `Every ${duration(everyMs, 4)}`;
  if (at) return `Once, ${moment(at)}`;
  // A gateway takes expressions that we do not, and with no zone it means its own.
  const preview = await read("schedule-preview", { cron: expr, timezone: tz }).catch(() => null);
  return preview?.description.replace("(UTC)", `(${tz ?? "the gateway's time"})`) ?? expr;
}
