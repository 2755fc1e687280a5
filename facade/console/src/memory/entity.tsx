import { Brain, Pencil, Trash2 } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { call, intent } from "../api/http";
import type { Entity, GetEntityResponse } from "../api/schema";
import { can } from "../state/link";
import { useResource } from "../state/resource";
import { Button } from "../ui/buttons";
import { confirm, openDialog } from "../ui/dialog";
import { Details, Page, Section } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { EntityForm, EntityRow } from "./entities";
import { NewFact, Recalled } from "./facts";
import { MEMORY_CHANGES, useSpace } from "./frame";

export function EntityPage({ slug }: { slug: string }) {
  const { space, pathTo } = useSpace();
  const load = () => call("GET /api/runtime/memory/entities/{entity}", { space, entity: slug });
  const found = useResource([space, slug], load, MEMORY_CHANGES);
  const shown = found.data.value?.entity;
  return (
    <Page
      narrow
      title={shown?.name ?? "Entity"}
      back={pathTo("/entities")}
      actions={shown && can("operator") && <Actions entity={shown} />}
    >
      <Loaded from={found}>
        {({ entity, ...others }) => (
          <>
            <Details
              rows={{
                Type: entity.type,
                Slug: <span class="mono">{entity.slug}</span>,
                Metadata: Object.keys(entity.metadata ?? {}).length > 0 && (
                  <Metadata value={entity.metadata} />
                ),
              }}
            />
            {entity.content && (
              <p class="card plain" dir="auto">
                {entity.content}
              </p>
            )}
            <Related entity={entity} {...others} />
            <Section title="Facts" actions={<NewFact about={entity.slug} />}>
              <Recalled query={{ entity: entity.slug }}>
                <Empty icon={Brain} title="No fact names it yet" />
              </Recalled>
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

export function Metadata({ value }: { value: unknown }) {
  return Object.entries(value ?? {}).map(([key, item]) => (
    <p key={key}>
      <span class="muted">{key}:</span> {typeof item === "string" ? item : JSON.stringify(item)}
    </p>
  ));
}

function Related({ entity, relationships, related }: GetEntityResponse) {
  const bySlug = new Map([entity, ...related].map((each) => [each.slug, each]));
  const ends = relationships.map(({ type, from, to }) =>
    from === entity.slug ? [`${type} →`, to] : [`← ${type}`, from],
  );
  if (entity.parent) ends.unshift(["part of →", entity.parent]);
  return ends.length ? (
    <Section title="Relationships">
      <ul class="list">
        {ends.map(([lead, slug = ""]) => (
          <EntityRow key={`${lead} ${slug}`} lead={lead} entity={bySlug.get(slug) ?? entity} />
        ))}
      </ul>
    </Section>
  ) : null;
}

function Actions({ entity }: { entity: Entity }) {
  const { route } = useLocation();
  const { space, pathTo } = useSpace();
  const remove = () =>
    confirm(`Delete ${entity.name}?`, "Its relationships go, and its facts stay.", "Delete", () =>
      intent("entity-delete", { space, entity: entity.slug }).then(() =>
        route(pathTo("/entities"), true),
      ),
    );
  return (
    <>
      <Button icon={Pencil} onClick={() => openDialog(<EntityForm space={space} old={entity} />)}>
        Edit
      </Button>
      <Button icon={Trash2} label={`Delete ${entity.name}`} onClick={remove} />
    </>
  );
}
