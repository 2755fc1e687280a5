import { useSignal } from "@preact/signals";
import { Search as SearchIcon } from "lucide-preact";
import { read } from "../api/http";
import { sessionName } from "../format";
import { useQuery } from "../paths";
import { pagesOf, usePages } from "../state/pages";
import { useSearchText } from "../state/typed";
import { agentOptions } from "../ui/agents";
import { SearchBox, Select } from "../ui/form";
import { Time } from "../ui/marks";
import { Page } from "../ui/page";
import { Empty, Paged } from "../ui/states";
import { Marked, pathOf, speakerOf } from "./results";

export function Search() {
  const [{ agent = "" }, setQuery] = useQuery();
  const { text, settled: words, type } = useSearchText();
  return (
    <Page title="Search" narrow>
      <div class="toolbar">
        <SearchBox
          label="Search messages"
          hint="Search every message"
          text={text}
          onInput={type}
          focused
        />
        <Select
          label="Agent"
          value={agent}
          options={agentOptions("All agents")}
          onChange={(agent) => setQuery({ agent })}
        />
      </div>
      {words.trim() ? (
        <Results q={words} agentId={agent} />
      ) : (
        <Empty icon={SearchIcon} title="Search what was said, on every runtime">
          <p>A message has to hold all the words. Put a phrase in quotes.</p>
        </Empty>
      )}
    </Page>
  );
}

function Results({ q, agentId }: { q: string; agentId: string }) {
  const truncated = useSignal(false);
  const results = usePages(
    [q, agentId],
    pagesOf("results", async (pageToken) => {
      const page = await read("search", { q, agentId, pageToken });
      truncated.value = page.truncated;
      return page;
    }),
  );
  return (
    <Paged from={results} empty={<Empty icon={SearchIcon} title="No message matches" />}>
      {(found) => (
        <>
          {truncated.value && (
            <p class="faint">These are from the newest matches. Add a word to reach older ones.</p>
          )}
          <ul class="list">
            {found.map((result) => (
              <li key={result.id}>
                <a class="line result" href={pathOf(result, q)}>
                  <div class="row">
                    <strong class="cut">{speakerOf(result)}</strong>
                    <span class="faint grow cut">
                      {result.profile} · {sessionName(result.sessionKey)}
                    </span>
                    <span class="when">
                      <Time at={result.time} />
                    </span>
                  </div>
                  <p class="muted" dir="auto">
                    <Marked text={result.snippet} query={q} />
                  </p>
                </a>
              </li>
            ))}
          </ul>
        </>
      )}
    </Paged>
  );
}
