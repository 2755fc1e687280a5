// Messages and handoffs that led to one another, as trees.

import { ArrowRight, Workflow } from "lucide-preact";
import { call, read } from "../api/http";
import type { Job } from "../api/schema";
import { jobPath } from "../paths";
import { named } from "../state/fleet";
import { everything, pagesOf, usePages } from "../state/pages";
import { useResource } from "../state/resource";
import { agentName, Badge, Time } from "../ui/marks";
import { Empty, Loaded, Paged } from "../ui/states";
import { WorkPage } from "./frame";
import { HandOffButton } from "./handoff-form";
import { gistOf } from "./jobs";

const CHANGES = { on: /^job\./ };

export function Handoffs() {
  const jobs = usePages(
    [],
    pagesOf("jobs", (pageToken) => read("jobs", { chained: true, limit: 100, pageToken })),
    CHANGES,
  );
  const empty = (
    <Empty icon={Workflow} title="No handoffs yet">
      <p>An agent can hand a task to another, on any runtime, and gets the result back.</p>
    </Empty>
  );
  return (
    <WorkPage actions={<HandOffButton />}>
      <Paged from={jobs} empty={empty}>
        {(found) => (
          <div class="stack">
            {[...new Set(found.map((job) => job.chain?.id))].map((id) => (
              <Tree key={id} jobs={found.filter((job) => job.chain?.id === id)} />
            ))}
          </div>
        )}
      </Paged>
    </WorkPage>
  );
}

export function ChainTree({ id, current }: { id: string; current: string }) {
  async function load() {
    const jobs = await everything(
      pagesOf("jobs", (pageToken) => read("jobs", { chainId: id, limit: 200, pageToken })),
    );
    // A chain may begin with an ordinary job, which is not listed with it.
    if (jobs.some((job) => job.jobId === id)) return jobs;
    return [...jobs, (await call("GET /api/runtime/jobs/{jobId}", { jobId: id })).job];
  }
  return (
    <Loaded from={useResource([id], load, CHANGES)}>
      {(jobs) => <Tree jobs={jobs} current={current} />}
    </Loaded>
  );
}

/** `jobs` are newest first. One whose parent is not among them is a root. */
function Tree({ jobs, current }: { jobs: Job[]; current?: string }) {
  const ids = new Set(jobs.map((job) => job.jobId));
  const parentOf = ({ chain }: Job) =>
    ids.has(chain?.parentJobId ?? "") ? chain?.parentJobId : "";
  const branches = (parent: string) => {
    const children = jobs.filter((job) => parentOf(job) === parent).reverse();
    return (
      children.length > 0 && (
        <ul>
          {children.map((job) => (
            <li key={job.jobId}>
              <Node job={job} current={job.jobId === current} />
              {branches(job.jobId)}
            </li>
          ))}
        </ul>
      )
    );
  };
  return <div class="card tree">{branches("")}</div>;
}

function Node({ job, current }: { job: Job; current: boolean }) {
  const state = job.state === "done" ? (job.handoff?.state ?? "done") : job.state;
  return (
    <a class="node" href={jobPath(job.jobId)} aria-current={current}>
      <div class="grow">
        <div class="row wrap">
          {job.source && (
            <span class="row">
              <span class="cut muted">{agentName(named(job.source))}</span>
              <ArrowRight />
            </span>
          )}
          <strong class="cut">{agentName(job)}</strong>
          <span class="faint cut">{job.profile}</span>
        </div>
        <p class="muted cut">{gistOf(job)}</p>
      </div>
      <Badge state={state === "ended" ? "done" : state} />
      <span class="when roomy">
        <Time at={job.createdAt} />
      </span>
    </a>
  );
}
