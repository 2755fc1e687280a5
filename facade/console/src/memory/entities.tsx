import { useSignal } from "@preact/signals";
import { Plus, Shapes } from "lucide-preact";
import { intent, read } from "../api/http";
import type { Entity } from "../api/schema";
import { can } from "../state/link";
import { pagesOf, usePages } from "../state/pages";
import { useSearchText } from "../state/typed";
import { Button } from "../ui/buttons";
import { FormDialog, openDialog } from "../ui/dialog";
import { Field, SearchBox } from "../ui/form";
import { Empty, Paged } from "../ui/states";
import { MEMORY_CHANGES, MemoryPage, SpacePicker, useSpace } from "./frame";

export function Entities() {
  const { text, settled: q, type } = useSearchText();
  const { space } = useSpace();
  const entities = usePages(
    [space, q],
    pagesOf("entities", (pageToken) => read("memory/entities", { space, q, pageToken })),
    MEMORY_CHANGES,
  );
  const empty = (
    <Empty icon={Shapes} title={q.trim() ? "No entity fits" : "There are no entities yet"}>
      <p>They are the people, projects and things that facts are about.</p>
    </Empty>
  );
  return (
    <MemoryPage
      actions={
        can("operator") && (
          <Button
            tone="primary"
            icon={Plus}
            onClick={() => openDialog(<EntityForm space={space} />)}
          >
            New entity
          </Button>
        )
      }
    >
      <div class="toolbar">
        <SearchBox label="Search entities" hint="Find by name" text={text} onInput={type} />
        <SpacePicker />
      </div>
      <Paged from={entities} empty={empty}>
        {(found) => (
          <ul class="list">
            {found.map((entity) => (
              <EntityRow key={entity.id} entity={entity} />
            ))}
          </ul>
        )}
      </Paged>
    </MemoryPage>
  );
}

export function EntityRow({ entity, lead }: { entity: Entity; lead?: string }) {
  const { pathTo } = useSpace();
  return (
    <li>
      <a class="line" href={pathTo("/entities/", entity.slug)}>
        {lead && <span class="muted cut">{lead}</span>}
        <strong class="grow cut">{entity.name}</strong>
        <span class="faint cut">{entity.type}</span>
      </a>
    </li>
  );
}

export function EntityForm({ space, old }: { space: string; old?: Entity }) {
  const name = useSignal(old?.name ?? "");
  const type = useSignal(old?.type ?? "");
  const content = useSignal(old?.content ?? "");
  const save = () =>
    intent("entity-set", {
      space,
      id: old?.id,
      name: name.value,
      type: type.value,
      content: content.value,
      onlyNew: !old,
    });
  return (
    <FormDialog title={old ? "Edit this entity" : "New entity"} submit="Save" onSubmit={save}>
      <Field label="Name" value={name} required />
      <Field label="Type" value={type} required code placeholder="person, project, customer" />
      <Field label="Notes" value={content} rows={4} />
    </FormDialog>
  );
}
