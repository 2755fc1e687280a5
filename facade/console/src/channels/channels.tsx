import { MessagesSquare, Send } from "lucide-preact";
import { intent, read } from "../api/http";
import type { ChatConnection, Delivery, Sender } from "../api/schema";
import { capital, plural } from "../format";
import { jobPath, useQuery } from "../paths";
import { SettingsPage } from "../settings/frame";
import { can } from "../state/link";
import { pagesOf, usePages } from "../state/pages";
import { useResource } from "../state/resource";
import { Button } from "../ui/buttons";
import { confirm } from "../ui/dialog";
import { Select } from "../ui/form";
import { Badge, Time } from "../ui/marks";
import { Section } from "../ui/page";
import { Empty, Loaded, Paged } from "../ui/states";
import { Alerts } from "./alerts";

// None of this is in the log.
const CHANGES = { everyMs: 3000 };
const NAMES: Record<string, string> = {
  slack: "Slack",
  telegram: "Telegram",
  whatsapp: "WhatsApp",
};
const STATES = ["waiting", "sent", "failed", "unknown"] as const;

export function Channels() {
  const connections = useResource(
    [],
    async () => (await read("connections", {})).connections,
    CHANGES,
  );
  return (
    <SettingsPage>
      <Alerts />
      <Loaded from={connections}>
        {(found) =>
          found.length ? (
            <>
              <Section title="Connections">
                <ul class="list">
                  {found.map((connection) => (
                    <ConnectionRow key={connection.id} {...connection} />
                  ))}
                </ul>
              </Section>
              <Senders />
              <Deliveries />
            </>
          ) : (
            <Empty icon={MessagesSquare} title="Talk to agents from Slack, Telegram and WhatsApp">
              <p>
                Add a connection to the config file, as <code>docs/channels.md</code> shows.
              </p>
            </Empty>
          )
        }
      </Loaded>
    </SettingsPage>
  );
}

function ConnectionRow(connection: ChatConnection) {
  const { id, platform, mode, agent, state, error, webhookPath, allowFrom, approvers, waiting } =
    connection;
  const facts = [
    `${NAMES[platform]}, by ${mode}`,
    agent,
    allowFrom.includes("*") ? "Open to anyone" : `${allowFrom.length} allowed`,
    plural(approvers.length, "approver"),
    waiting > 0 && `${waiting} to send`,
  ];
  return (
    <li class="setting">
      <div class="grow">
        <div class="row">
          <strong class="cut">{id}</strong>
          <Badge state={state} />
        </div>
        <p class="muted dotted">{facts.map((fact) => fact && <span>{fact}</span>)}</p>
        {webhookPath && <p class="faint mono">{webhookPath}</p>}
        {error && <p class="bad">{error}</p>}
      </div>
    </li>
  );
}

function Senders() {
  const senders = useResource([], async () => (await read("senders", {})).senders, CHANGES);
  return (
    <Section title="Pairing" note="Pair only someone who has told you their code.">
      <Loaded from={senders}>
        {(found) =>
          found.length ? (
            <ul class="list">
              {found.map((sender) => (
                <SenderRow key={`${sender.connection} ${sender.sender}`} {...sender} />
              ))}
            </ul>
          ) : (
            <p class="card muted">Someone who is not allowed gets a code when they write.</p>
          )
        }
      </Loaded>
    </Section>
  );
}

function SenderRow({ connection, sender, name, code, pairedBy, since }: Sender) {
  const remove = () => intent("sender-remove", { connection, sender });
  const unpair = () =>
    confirm(`Unpair ${name || sender}?`, "They can then start no run.", "Unpair", remove);
  return (
    <li class="setting">
      <div class="grow">
        <strong dir="auto">{name || sender}</strong> {code && <code>{code}</code>}
        <p class="faint">
          {sender} on {connection} · {code ? "asked" : `paired by ${pairedBy}`} <Time at={since} />
        </p>
      </div>
      {can("operator") &&
        (code ? (
          <div class="row">
            <Button onClick={remove}>Refuse</Button>
            <Button tone="primary" onClick={() => intent("sender-pair", { code })}>
              Pair
            </Button>
          </div>
        ) : (
          <Button onClick={unpair}>Unpair</Button>
        ))}
    </li>
  );
}

function Deliveries() {
  const [query, setQuery] = useQuery();
  const state = STATES.find((each) => each === query.state);
  const deliveries = usePages(
    [state],
    pagesOf("deliveries", (pageToken) => read("deliveries", { state, pageToken })),
    CHANGES,
  );
  const filter = (
    <Select
      label="State"
      value={state ?? ""}
      options={[["", "All"], ...STATES.map((each) => [each, capital(each)] as const)]}
      onChange={(state) => setQuery({ state })}
    />
  );
  return (
    <Section title="Deliveries" actions={filter}>
      <Paged from={deliveries} empty={<Empty icon={Send} title="There is none" />}>
        {(found) => (
          <ul class="list">
            {found.map((delivery) => (
              <DeliveryRow key={delivery.id} {...delivery} />
            ))}
          </ul>
        )}
      </Paged>
    </Section>
  );
}

function DeliveryRow({ id, to, kind, state, text, error, jobId, createdAt }: Delivery) {
  return (
    <li class="setting">
      <div class="grow">
        <div class="row">
          <Badge state={state} />
          <a class="cut" dir="auto" href={jobId ? jobPath(jobId) : undefined}>
            {text || capital(kind)}
          </a>
        </div>
        <p class="faint">
          {to} · <Time at={createdAt} />
        </p>
        {error && <p class="bad">{error}</p>}
      </div>
      {can("operator") && (state === "failed" || state === "unknown") && (
        <Button onClick={() => intent("delivery-retry", { id })}>Send again</Button>
      )}
    </li>
  );
}
