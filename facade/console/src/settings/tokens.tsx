import { useSignal } from "@preact/signals";
import { KeyRound, Plus } from "lucide-preact";
import { call, intent, withQuery } from "../api/http";
import type { CreateTokenResponse, Token } from "../api/schema";
import { capital } from "../format";
import { useResource } from "../state/resource";
import { agentOptions } from "../ui/agents";
import { Button, CopyButton } from "../ui/buttons";
import { closeDialog, confirm, Dialog, FormDialog, openDialog } from "../ui/dialog";
import { Field } from "../ui/form";
import { Time } from "../ui/marks";
import { Empty, Loaded } from "../ui/states";
import { SettingsPage } from "./frame";

const ROLES: Record<Token["role"], string> = {
  viewer: "Reads everything but the audit and the tokens.",
  operator: "Also chats, approves commands and manages work. Trust it as you would a shell.",
  admin: "Also deletes agents, and changes permissions, runtimes, budgets and tokens.",
  chat: "Only talks to agents through the OpenAI-compatible API. It cannot open this console.",
  agent: "Only uses the tools at /mcp, as one agent. It cannot open this console.",
};

export function Tokens() {
  const tokens = useResource([], async () => (await call("GET /api/studio/tokens", {})).tokens);
  const revoke = (name: string) =>
    confirm(`Revoke ${name}?`, "Whoever uses it is signed out at once.", "Revoke", () =>
      intent("token-revoke", { name }),
    );
  return (
    <SettingsPage
      actions={
        <Button tone="primary" icon={Plus} onClick={() => openDialog(<NewToken />)}>
          New token
        </Button>
      }
    >
      <Loaded from={tokens}>
        {(found) =>
          found.length ? (
            <ul class="list">
              {found.map(({ name, role, agent, createdAt, createdBy }) => (
                <li key={name} class="setting">
                  <div class="grow">
                    <strong>{name}</strong>
                    <p class="faint">
                      {capital(role)} {agent} · made by {createdBy} <Time at={createdAt} />
                    </p>
                  </div>
                  <Button onClick={() => revoke(name)}>Revoke</Button>
                </li>
              ))}
            </ul>
          ) : (
            <Empty icon={KeyRound} title="Only the server's own token exists">
              <p>Give each person, phone and program a token of their own.</p>
            </Empty>
          )
        }
      </Loaded>
    </SettingsPage>
  );
}

function NewToken() {
  const name = useSignal("");
  const role = useSignal("viewer");
  const agent = useSignal("");
  const chosen = role.value as Token["role"];
  const create = async () =>
    openDialog(
      <Shown
        made={
          await intent("token-create", {
            name: name.value,
            role: chosen,
            agent: chosen === "agent" ? agent.value : "",
          })
        }
      />,
    );
  return (
    <FormDialog title="New token" submit="Create" onSubmit={create}>
      <Field label="Name" value={name} required code hint="The audit shows it as who acted." />
      <Field
        label="Role"
        value={role}
        options={Object.keys(ROLES).map((own) => [own, capital(own)])}
        hint={ROLES[chosen]}
      />
      {chosen === "agent" && (
        <Field label="Agent" value={agent} required options={agentOptions("Choose one")} />
      )}
    </FormDialog>
  );
}

function Shown({ made: { name, role, token } }: { made: CreateTokenResponse }) {
  const link = withQuery(`${location.origin}/`, { access_token: token });
  const secrets = {
    Token: token,
    ...(role !== "chat" && role !== "agent" && { "Sign-in link": link }),
  };
  return (
    <Dialog title={`The token for ${name}`}>
      <div class="form">
        <p class="muted">Copy it now. It is never shown again.</p>
        {Object.entries(secrets).map(([label, text]) => (
          <div key={label} class="field">
            <strong>{label}</strong>
            <div class="command">
              <pre>{text}</pre>
              <CopyButton text={text} label={`Copy the ${label.toLowerCase()}`} />
            </div>
          </div>
        ))}
        <div class="row end">
          <Button tone="primary" onClick={closeDialog}>
            Done
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
