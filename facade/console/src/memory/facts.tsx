import { useSignal } from "@preact/signals";
import { Brain, Lock, Plus } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { intent, type Request, read } from "../api/http";
import type { Fact } from "../api/schema";
import { capital } from "../format";
import { useQuery } from "../paths";
import { can } from "../state/link";
import { pagesOf, usePages } from "../state/pages";
import { useSearchText } from "../state/typed";
import { agentOptions } from "../ui/agents";
import { Button, LinkButton } from "../ui/buttons";
import { FormDialog, openDialog } from "../ui/dialog";
import { Field, SearchBox, Select } from "../ui/form";
import { Time } from "../ui/marks";
import { Empty, Paged } from "../ui/states";
import { MEMORY_CHANGES, MemoryPage, SpacePicker, useSpace } from "./frame";

const KINDS = ["fact", "decision", "preference", "identity", "observation", "todo", "note"];
const KIND_OPTIONS = KINDS.map((kind) => [kind, capital(kind)] as const);

export function Memory() {
  const [{ kind = "", asAgent = "" }, setQuery] = useQuery();
  const { text, settled: q, type } = useSearchText();
  const { pathTo } = useSpace();
  return (
    <MemoryPage actions={<NewFact />}>
      <div class="toolbar">
        <SearchBox label="Search memory" hint="Ask a question" text={text} onInput={type} />
        <SpacePicker />
        <Select
          label="Kind"
          value={kind}
          options={[["", "All kinds"], ...KIND_OPTIONS]}
          onChange={(kind) => setQuery({ kind })}
        />
        {can("admin") && (
          <Select
            label="With the private facts of"
            value={asAgent}
            options={agentOptions("Shared only")}
            onChange={(asAgent) => setQuery({ asAgent })}
          />
        )}
      </div>
      <Recalled query={{ q, kind, asAgent }}>
        {q.trim() || kind ? (
          <Empty icon={Brain} title="No fact fits" />
        ) : (
          <Empty icon={Brain} title="Nothing has been saved yet">
            <p>What one agent saves here, every agent can recall.</p>
            <LinkButton href={pathTo("/runtimes")}>See which runtimes have memory</LinkButton>
          </Empty>
        )}
      </Recalled>
    </MemoryPage>
  );
}

/** Its children are shown when there is none. */
export function Recalled(props: {
  query: Request<"GET /api/runtime/memory">;
  children: ComponentChildren;
}) {
  const { space } = useSpace();
  const note = useSignal<string>();
  const facts = usePages(
    [space, JSON.stringify(props.query)],
    pagesOf("facts", async (pageToken) => {
      const page = await read("memory", { ...props.query, space, limit: 20, pageToken });
      note.value = page.note;
      return page;
    }),
    MEMORY_CHANGES,
  );
  return (
    <Paged from={facts} empty={props.children}>
      {(found) => (
        <>
          {props.query.q?.trim() && note.value && <p class="faint">{note.value}</p>}
          <FactList facts={found} />
        </>
      )}
    </Paged>
  );
}

export function FactList({ facts, shown }: { facts: Fact[]; shown?: number }) {
  const { pathTo } = useSpace();
  return (
    <ul class="list">
      {facts.map(({ id, title, content, author, kind, owner, occurredAt }) => (
        <li key={id}>
          <a class="line result" href={pathTo("/facts/", id)} aria-current={id === shown}>
            <p class="brief" dir="auto">
              {title && <strong>{title} </strong>}
              {content.slice(0, 400)}
            </p>
            <div class="row faint">
              {owner && <Lock aria-label="Private" />}
              <span class="grow cut">
                {author} · {kind}
              </span>
              <span class="when">
                <Time at={occurredAt} />
              </span>
            </div>
          </a>
        </li>
      ))}
    </ul>
  );
}

export function NewFact({ about }: { about?: string }) {
  const { space } = useSpace();
  const open = () => openDialog(<FactForm space={space} entities={about ? [about] : []} />);
  return can("operator") ? (
    <Button tone={about ? undefined : "primary"} icon={Plus} onClick={open}>
      New fact
    </Button>
  ) : null;
}

interface FormProps {
  space: string;
  entities?: string[];
  /** The fact that it corrects. */
  old?: Fact;
  onSaved?: (id: number) => void;
}

export function FactForm({ space, entities, old, onSaved }: FormProps) {
  const content = useSignal(old?.content ?? "");
  const kind = useSignal(old?.kind ?? "fact");
  async function save() {
    const fact = { content: content.value, kind: kind.value, entities, supersedes: old?.id };
    const { ids } = await intent("memory-save", { space, facts: [fact] });
    onSaved?.(ids[0] ?? 0);
  }
  return (
    <FormDialog title={old ? "Correct this fact" : "New fact"} submit="Save" onSubmit={save}>
      <Field
        label="Fact"
        value={content}
        rows={5}
        required
        hint={old ? "The old one stays in its history." : "Write it so that it stands alone."}
      />
      {KINDS.includes(kind.value) && <Field label="Kind" value={kind} options={KIND_OPTIONS} />}
    </FormDialog>
  );
}
