import { ListChecks } from "lucide-preact";
import { intent, read } from "../api/http";
import type { Job } from "../api/schema";
import { capital, oneLine } from "../format";
import { jobPath, useQuery } from "../paths";
import { can } from "../state/link";
import { pagesOf, usePages } from "../state/pages";
import { agentOptions } from "../ui/agents";
import { Button } from "../ui/buttons";
import { Select } from "../ui/form";
import { agentName, Badge, Time } from "../ui/marks";
import { Sentence } from "../ui/sentence";
import { Empty, Paged } from "../ui/states";
import { WorkPage } from "./frame";
import { HandOffButton } from "./handoff-form";

const STATES = ["queued", "running", "done", "failed", "unknown", "cancelled"] as const;
// No event says when the reason that a job waits for changes.
export const JOB_CHANGES = { on: /^job\./, everyMs: 3000 };

export function Jobs() {
  const [{ agent = "", state = "" }, setQuery] = useQuery();
  const jobs = usePages(
    [agent, state],
    pagesOf("jobs", (pageToken) =>
      read("jobs", { agentId: agent, state: state as Job["state"], pageToken }),
    ),
    JOB_CHANGES,
  );
  const empty = (
    <Empty icon={ListChecks} title={agent || state ? "No job matches" : "No jobs yet"}>
      <p>Each message from here, each schedule's run and each handoff is a job.</p>
    </Empty>
  );
  return (
    <WorkPage actions={<HandOffButton />}>
      <div class="toolbar">
        <Select
          label="State"
          value={state}
          options={[["", "Any state"], ...STATES.map((each) => [each, capital(each)] as const)]}
          onChange={(state) => setQuery({ state })}
        />
        <Select
          label="Agent"
          value={agent}
          options={agentOptions("Any agent")}
          onChange={(agent) => setQuery({ agent })}
        />
      </div>
      <Paged from={jobs} empty={empty}>
        {(found) => (
          <ul class="list">
            {found.map((job) => (
              <li key={job.jobId} class="line job">
                <JobLine job={job} />
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </WorkPage>
  );
}

/** What it is about, without the words that introduce a handoff to its agent. */
export function gistOf({ kind, message }: Job): string {
  const introduced = kind === "handoff" || kind === "message";
  const said = introduced && message.match(/\n\n(?:Task|Message): (.*)/);
  if (kind === "result")
    return `Result: ${oneLine(message.match(/\n\nTask: (.*)/)?.[1] ?? message)}`;
  return oneLine(said ? (said[1] ?? "") : message);
}

function JobLine({ job }: { job: Job }) {
  const why = job.reason ?? (job.state === "done" ? null : job.error);
  return (
    <>
      <span class="state">
        <Badge state={job.state} />
      </span>
      <div class="grow">
        <a class="name cut" href={jobPath(job.jobId)}>
          {gistOf(job)}
        </a>
        <p class="faint dotted cut">
          <span>
            {agentName(job)} on {job.profile}
          </span>
          {job.kind !== "plain" && <span>{job.kind}</span>}
          {job.attempts > 1 && <span>{job.attempts} attempts</span>}
        </p>
        {why && (
          <p class={job.state === "failed" ? "bad brief" : "muted brief"}>
            <Sentence text={why} />
          </p>
        )}
      </div>
      <JobAction job={job} />
      <span class="when">
        <Time at={job.createdAt} />
      </span>
    </>
  );
}

export function JobAction({ job: { jobId, state }, tone }: { job: Job; tone?: "quiet" }) {
  if (!can("operator") || state === "done") return null;
  return state === "queued" || state === "running" ? (
    <Button key="cancel" tone={tone} onClick={() => intent("job-cancel", { jobId })}>
      Cancel
    </Button>
  ) : (
    <Button key="retry" tone={tone} onClick={() => intent("job-retry", { jobId })}>
      Retry
    </Button>
  );
}
