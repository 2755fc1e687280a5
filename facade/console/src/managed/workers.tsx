import { Box } from "lucide-preact";
import { intent, read } from "../api/http";
import type { Sandbox, Worker } from "../api/schema";
import { count, plural } from "../format";
import { SettingsPage } from "../settings/frame";
import { can } from "../state/link";
import { pagesOf, usePages } from "../state/pages";
import { useResource } from "../state/resource";
import { Button } from "../ui/buttons";
import { confirm } from "../ui/dialog";
import { Badge, Time } from "../ui/marks";
import { Section } from "../ui/page";
import { Explained } from "../ui/sentence";
import { Empty, Loaded, Paged } from "../ui/states";

// None of this is in the log.
const CHANGES = { everyMs: 2000 };

export function Workers() {
  const fleet = useResource([], () => read("workers", {}), CHANGES);
  return (
    <SettingsPage>
      <Loaded from={fleet}>
        {({ workers, sandboxes, notices }) => (
          <>
            {notices.length > 0 && (
              <Section title="In the config file">
                <ul class="list">
                  {notices.map((notice) => (
                    <li key={notice} class="setting">
                      <p class="grow">{notice}</p>
                    </li>
                  ))}
                </ul>
              </Section>
            )}
            {workers.length ? (
              <>
                <Section title="Workers">
                  <ul class="list">
                    {workers.map((worker) => (
                      <WorkerRow key={worker.id} {...worker} />
                    ))}
                  </ul>
                </Section>
                <Sandboxes sandboxes={sandboxes} workers={workers} />
              </>
            ) : (
              <Empty icon={Box} title="Let Clawplane run agents, each in a sandbox">
                <p>
                  <code>clawplane init</code> writes a project to start from.
                </p>
              </Empty>
            )}
            {can("admin") && <Refusals />}
          </>
        )}
      </Loaded>
    </SettingsPage>
  );
}

function WorkerRow({ id, name, connected, error, remedy, capacity, workspaces }: Worker) {
  const forget = () =>
    confirm(
      `Forget ${name}?`,
      "Its workspaces start again, empty, on other workers.",
      "Forget",
      () => intent("worker-forget", { id }),
    );
  return (
    <li class="setting">
      <div class="grow">
        <div class="row">
          <strong class="cut">{name}</strong>
          <Badge state={error ? "error" : connected ? "ready" : "offline"} />
        </div>
        <p class="muted dotted">
          <span>{id}</span>
          <span>{plural(workspaces, "workspace")}</span>
          {connected && <span>Room for {count(capacity)} at once</span>}
        </p>
        {error && (
          <p class="bad">
            <Explained error={error} remedy={remedy} />
          </p>
        )}
      </div>
      {!connected && can("admin") && <Button onClick={forget}>Forget</Button>}
    </li>
  );
}

function Sandboxes({ sandboxes, workers }: { sandboxes: Sandbox[]; workers: Worker[] }) {
  return (
    <Section title="Sandboxes">
      {sandboxes.length ? (
        <ul class="list">
          {sandboxes.map((sandbox) => (
            <SandboxRow
              key={sandbox.name}
              sandbox={sandbox}
              worker={workers.find(({ id }) => id === sandbox.workerId)}
            />
          ))}
        </ul>
      ) : (
        <p class="card muted">One starts when a person or channel writes to a managed agent.</p>
      )}
    </Section>
  );
}

function SandboxRow({ sandbox, worker }: { sandbox: Sandbox; worker?: Worker }) {
  const { name, agentId, audience, state, memoryBytes, usedAt } = sandbox;
  const stop = () => intent("sandbox-stop", { name });
  const ask = () => confirm("Stop this sandbox?", "Its runs are interrupted.", "Stop", stop);
  return (
    <li class="setting">
      <div class="grow">
        <div class="row">
          <strong class="cut">
            {agentId} <span class="muted">for {audience}</span>
          </strong>
          <Badge state={state} />
        </div>
        <p class="muted dotted">
          {worker && <span>{worker.name}</span>}
          {memoryBytes > 0 && <span>{Math.round(memoryBytes / 1e6)} MB</span>}
          {state === "idle" && (
            <span>
              Used <Time at={usedAt} />
            </span>
          )}
        </p>
      </div>
      {can("operator") && <Button onClick={state === "idle" ? stop : ask}>Stop</Button>}
    </li>
  );
}

function Refusals() {
  const entries = usePages(
    [],
    pagesOf("entries", (pageToken) => read("audit", { action: "Refused", pageToken })),
    CHANGES,
  );
  const none = <p class="card muted">No sandbox has been refused anything.</p>;
  return (
    <Section title="Refusals">
      <Paged from={entries} empty={none}>
        {(found) => (
          <ul class="list">
            {found.map(({ id, actor, at, request }) => {
              const { target, reason, audience } = request as Record<string, string>;
              return (
                <li key={id} class="setting">
                  <div class="grow">
                    <p class="mono">{target}</p>
                    <p class="muted">{reason}</p>
                    <p class="faint">
                      {actor} for {audience} · <Time at={at} />
                    </p>
                  </div>
                </li>
              );
            })}
          </ul>
        )}
      </Paged>
    </Section>
  );
}
