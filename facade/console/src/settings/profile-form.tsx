import { useSignal } from "@preact/signals";
import { Plug } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { call } from "../api/http";
import type { Profile } from "../api/schema";
import { useQuery } from "../paths";
import { toast } from "../state/action";
import { findProfile, profiles } from "../state/fleet";
import { Button } from "../ui/buttons";
import { Field, Form } from "../ui/form";
import { Page } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { KINDS } from "./kinds";
import { TrialOutcome, useTrial } from "./trial";

export function NewProfile() {
  const [{ kind = "openclaw" }, setQuery] = useQuery();
  return (
    <Page title="Add a runtime" back="/settings" narrow>
      <div class="kinds" role="radiogroup" aria-label="Kind">
        {Object.entries(KINDS).map(([own, about]) => (
          <label key={own} class="card">
            <input
              type="radio"
              name="kind"
              checked={own === kind}
              onChange={() => setQuery({ kind: own })}
            />
            <strong>{about?.title}</strong>
            <span class="muted">{about?.text}</span>
          </label>
        ))}
      </div>
      <Loaded from={profiles}>{() => <ProfileForm key={kind} kind={kind} />}</Loaded>
    </Page>
  );
}

export function EditProfile({ name }: { name: string }) {
  const old = findProfile(name);
  return (
    <Page title={name} back="/settings" narrow>
      <Loaded from={profiles}>
        {() =>
          old ? (
            <ProfileForm kind={old.kind} old={old} />
          ) : (
            <Empty icon={Plug} title="There is no such runtime" />
          )
        }
      </Loaded>
    </Page>
  );
}

function ProfileForm({ kind, old }: { kind: string; old?: Profile }) {
  const { route } = useLocation();
  const asks = KINDS[kind];
  const name = useSignal(old?.name ?? freeName(kind));
  const url = useSignal(old?.url ?? "");
  const token = useSignal("");
  const model = useSignal(old?.model ?? "");
  const folder = useSignal(old?.folder ?? "");
  const maxJobs = useSignal(String(old?.maxJobs || ""));
  const readOnly = old?.origin === "config";
  const keepsToken = old?.hasToken && url.value === old.url;
  const change = {
    name: name.value.trim(),
    kind,
    url: url.value,
    model: model.value,
    folder: folder.value,
    maxJobs: Number(maxJobs.value),
    ...(token.value && { token: token.value }),
  };

  function requireFree() {
    if (!old && findProfile(change.name))
      throw new Error(`There is a runtime ${change.name} already.`);
  }
  async function put() {
    const { profile } = await call("PUT /api/studio/profiles/{name}", change);
    const connected = profile.status === "connected";
    toast({ text: connected ? `${profile.name} is connected.` : `Saved ${profile.name}.` });
    await profiles.refresh();
    route("/");
  }
  const trial = useTrial(change, requireFree);
  async function save() {
    if (await trial.run()) await put();
  }

  return (
    <Form
      submit={old ? "Save" : "Connect"}
      onSubmit={save}
      disabled={readOnly}
      buttons={
        <>
          {trial.outcome?.connected === false && !readOnly && (
            <Button tone="quiet" onClick={put}>
              Save anyway
            </Button>
          )}
          <Button onClick={trial.run}>Test</Button>
        </>
      }
    >
      {readOnly && <p class="notice">It is defined in the config file. Change it there.</p>}
      {!old && (
        <Field
          label="Name"
          value={name}
          required
          code
          hint="Its agents' addresses start with it."
        />
      )}
      {asks?.url && (
        <Field
          label="URL"
          value={url}
          code
          readOnly={readOnly}
          required={!asks.url.optional}
          placeholder={asks.url.example}
          hint={asks.url.hint}
        />
      )}
      {asks?.token && !readOnly && (
        <Field
          {...asks.token}
          type="password"
          value={token}
          placeholder={keepsToken ? "Saved. Type to replace it." : undefined}
        />
      )}
      {asks?.model && (
        <Field
          label="Model"
          value={model}
          code
          readOnly={readOnly}
          placeholder={asks.model.example}
        />
      )}
      <details>
        <summary class="muted">More options</summary>
        <div class="form">
          {asks?.folder && (
            <Field label="Folder" value={folder} code readOnly={readOnly} hint={asks.folder} />
          )}
          <Field
            label="Jobs at once"
            value={maxJobs}
            type="number"
            readOnly={readOnly}
            placeholder="16"
          />
        </div>
      </details>
      <TrialOutcome outcome={trial.outcome} />
    </Form>
  );
}

function freeName(kind: string): string {
  let name = kind;
  for (let n = 2; findProfile(name); n++) name = `${kind}-${n}`;
  return name;
}
