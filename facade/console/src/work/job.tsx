import { call } from "../api/http";
import { capital, duration, moment, sessionName } from "../format";
import { chatPath, schedulePath } from "../paths";
import { named } from "../state/fleet";
import { useResource } from "../state/resource";
import { Markdown } from "../ui/markdown";
import { AgentLink, Badge } from "../ui/marks";
import { Details, Page, Section } from "../ui/page";
import { Sentence } from "../ui/sentence";
import { Loaded, Problem } from "../ui/states";
import { ChainTree } from "./chains";
import { JOB_CHANGES, JobAction } from "./jobs";

export const MAY_HAVE_ACTED = "It may have had effects. Check before you try it again.";

export function JobPage({ jobId }: { jobId: string }) {
  const load = async () => (await call("GET /api/runtime/jobs/{jobId}", { jobId })).job;
  const found = useResource([jobId], load, JOB_CHANGES);
  const shown = found.data.value;
  return (
    <Page title="Job" back="/work" narrow actions={shown && <JobAction job={shown} />}>
      <Loaded from={found}>
        {(job) => (
          <>
            {job.error && job.state !== "done" && <Problem failure={{ message: job.error }} />}
            {job.state === "unknown" && <p class="notice warn">{MAY_HAVE_ACTED}</p>}
            <Details
              rows={{
                State: (
                  <>
                    <Badge state={job.state} /> <Sentence text={job.reason} />
                  </>
                ),
                Agent: <AgentLink agent={job} />,
                From: job.source && <AgentLink agent={named(job.source)} />,
                Session: (
                  <a class="link" href={chatPath(job)}>
                    {sessionName(job.sessionKey)}
                  </a>
                ),
                Schedule: job.scheduleId && (
                  <a class="link" href={schedulePath(job.scheduleId)}>
                    {job.scheduleId}
                  </a>
                ),
                Handoff: job.handoff && capital(job.handoff.state),
                Submitted: moment(job.createdAt),
                Took:
                  job.startedAt &&
                  job.endedAt &&
                  duration(Date.parse(job.endedAt) - Date.parse(job.startedAt)),
                Attempts: String(job.attempts),
                Id: <code>{job.jobId}</code>,
              }}
            />
            <Section title="Message">
              <p class="card plain">{job.message}</p>
            </Section>
            {job.text && (
              <Section title="Reply">
                <div class="card">
                  <Markdown text={job.text} profile={job.profile} />
                </div>
              </Section>
            )}
            {job.chain && (
              <Section title="Chain">
                <ChainTree id={job.chain.id} current={job.jobId} />
              </Section>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
