import { Pencil, Trash2 } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { call, intent } from "../api/http";
import type { Fact } from "../api/schema";
import { capital, moment } from "../format";
import { can } from "../state/link";
import { useResource } from "../state/resource";
import { Button } from "../ui/buttons";
import { confirm, openDialog } from "../ui/dialog";
import { AgentLink } from "../ui/marks";
import { Details, Page, Section } from "../ui/page";
import { Loaded } from "../ui/states";
import { Metadata } from "./entity";
import { FactForm, FactList } from "./facts";
import { MEMORY_CHANGES, useSpace } from "./frame";

export function FactPage({ id }: { id: string }) {
  const { space, pathTo } = useSpace();
  const load = () => call("GET /api/runtime/memory/facts/{id}", { space, id: Number(id) });
  const found = useResource([space, id], load, MEMORY_CHANGES);
  const shown = found.data.value?.fact;
  return (
    <Page
      narrow
      title={shown?.title || capital(shown?.kind ?? "fact")}
      back={pathTo()}
      actions={shown && can("operator") && <Actions fact={shown} />}
    >
      <Loaded from={found}>
        {({ fact, history }) => (
          <>
            {fact.supersededBy && (
              <p class="notice warn">This has been corrected, and is no longer recalled.</p>
            )}
            <p class="card plain" dir="auto">
              {fact.content}
            </p>
            <Source fact={fact} />
            {history.length > 1 && (
              <Section title="History">
                <FactList facts={history} shown={fact.id} />
              </Section>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Source({ fact }: { fact: Fact }) {
  const { pathTo } = useSpace();
  const [profile = "", agentId] = fact.savedBy.split("/");
  const sessionKey = fact.sessionKey ?? undefined;
  return (
    <Details
      rows={{
        Author: fact.author !== fact.savedBy && fact.author,
        "Saved by": agentId ? <AgentLink agent={{ profile, agentId, sessionKey }} /> : profile,
        When: moment(fact.occurredAt),
        Saved: fact.savedAt !== fact.occurredAt && moment(fact.savedAt),
        "Recalled by": fact.owner
          ? `Only ${fact.owner}${fact.audience ? `, in ${fact.audience}` : ""}`
          : "Every agent of its space",
        About: fact.entities.length > 0 && (
          <div class="row wrap">
            {fact.entities.map((slug) => (
              <a key={slug} class="link" href={pathTo("/entities/", slug)}>
                {slug}
              </a>
            ))}
          </div>
        ),
        Run: fact.runId && <span class="mono">{fact.runId}</span>,
        Source: fact.sourceUrl,
        Metadata: fact.metadata ? <Metadata value={fact.metadata} /> : null,
      }}
    />
  );
}

function Actions({ fact }: { fact: Fact }) {
  const { route } = useLocation();
  const { space, pathTo } = useSpace();
  const show = (id: number) => route(pathTo("/facts/", id));
  const correct = () => openDialog(<FactForm space={space} old={fact} onSaved={show} />);
  const forget = () =>
    confirm("Forget this fact?", "It is erased with all its history, for good.", "Forget", () =>
      intent("memory-forget", { space, id: fact.id }).then(() => route(pathTo(), true)),
    );
  return (
    <>
      {!fact.supersededBy && (
        <Button icon={Pencil} onClick={correct}>
          Correct
        </Button>
      )}
      <Button icon={Trash2} onClick={forget}>
        Forget
      </Button>
    </>
  );
}
