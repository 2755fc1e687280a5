import { ScrollText } from "lucide-preact";
import { read } from "../api/http";
import { capital, moment } from "../format";
import { useQuery } from "../paths";
import { pagesOf, usePages } from "../state/pages";
import { Button } from "../ui/buttons";
import { Badge } from "../ui/marks";
import { Empty, Paged } from "../ui/states";
import { SettingsPage } from "./frame";

// The audit is apart from the log, so no event announces an entry.
const CHANGES = { everyMs: 5000 };

export function Audit() {
  const [{ actor, action }, setQuery] = useQuery();
  const entries = usePages(
    [actor, action],
    pagesOf("entries", (pageToken) => read("audit", { actor, action, pageToken })),
    CHANGES,
  );
  const only = (filter: object, text: string) => (
    <button
      type="button"
      class="filter"
      title="Show only these"
      onClick={() => setQuery({ ...filter })}
    >
      {text}
    </button>
  );
  return (
    <SettingsPage>
      {(actor || action) && (
        <div class="toolbar">
          <span class="muted">
            Only {[action && inWords(action), actor].filter(Boolean).join(" by ")}
          </span>
          <Button onClick={() => setQuery({ actor: "", action: "" })}>Show all</Button>
        </div>
      )}
      <Paged from={entries} empty={<Empty icon={ScrollText} title="Nothing has been changed" />}>
        {(found) => (
          <ul class="list">
            {found.map((entry) => (
              <li key={entry.id} class="line result">
                <div class="row wrap">
                  <strong>{only({ action: entry.action }, inWords(entry.action))}</strong>
                  <span class="muted">by {only({ actor: entry.actor }, entry.actor)}</span>
                  {entry.error && <Badge state="failed">{entry.error}</Badge>}
                  <time class="when grow" dateTime={entry.at}>
                    {moment(entry.at)}
                  </time>
                </div>
                <p class="faint dotted">
                  {Object.entries({ ...(entry.request as object), profile: entry.profile })
                    .filter(([key, value]) => value !== "" && key !== "idempotencyKey")
                    .map(([key, value]) => (
                      <span key={key}>
                        {key}{" "}
                        <span class="muted">
                          {typeof value === "string" ? value : JSON.stringify(value)}
                        </span>
                      </span>
                    ))}
                </p>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </SettingsPage>
  );
}

function inWords(action: string): string {
  return capital(action.replace(/\B[A-Z]/g, " $&").toLowerCase());
}
