import { useSignal } from "@preact/signals";
import { Plus } from "lucide-preact";
import { useMemo, useRef } from "preact/hooks";
import { intent, newKey, read } from "../api/http";
import type { Schedule } from "../api/schema";
import { moment } from "../format";
import { addressOf } from "../state/fleet";
import { can } from "../state/link";
import { useResource } from "../state/resource";
import { agentOptions } from "../ui/agents";
import { Button } from "../ui/buttons";
import { FormDialog, openDialog } from "../ui/dialog";
import { Field } from "../ui/form";

export const OVERLAPS = [
  ["skip", "Skip the next one"],
  ["queue", "The next one waits"],
  ["allow", "Run the next one too"],
] as const;

const KINDS = [
  ["daily", "Every day"],
  ["weekdays", "On weekdays"],
  ["weekly", "Every Monday"],
  ["every", "At an interval"],
  ["cron", "By a cron expression"],
  ["at", "Once"],
] as const;
const DAYS: Record<string, string | undefined> = { daily: "*", weekdays: "1-5", weekly: "1" };

const TEMPLATES = [
  [
    "Morning brief",
    "weekdays",
    "08:00",
    "Brief me on today: what is due, and what changed overnight.",
  ],
  ["Inbox triage", "every", "1h", "Go through what has come in, and tell me what needs me."],
  [
    "Weekly review",
    "weekly",
    "09:00",
    "Review last week: what got done, what slipped, what is next.",
  ],
  ["Reminder", "at", "", "Remind me to "],
] as const;

export function NewScheduleButton({ agent }: { agent?: string }) {
  return (
    can("operator") && (
      <Button tone="primary" icon={Plus} onClick={() => openDialog(<ScheduleForm agent={agent} />)}>
        New schedule
      </Button>
    )
  );
}

export function ScheduleForm({ old, agent: given = "" }: { old?: Schedule; agent?: string }) {
  const id = useMemo(() => old?.id ?? newKey().slice(0, 10), [old]);
  const agent = useSignal(old ? addressOf(old) : given);
  const name = useSignal(old?.name ?? "");
  const message = useSignal(old?.message ?? "");
  const thread = useSignal(old?.thread ?? "");
  const deliverTo = useSignal(old?.deliverTo ?? "");
  const overlap = useSignal<string>(old?.overlap ?? "skip");
  const timezone = useSignal(old?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone);
  const kind = useSignal(old ? (old.cron ? "cron" : old.every ? "every" : "at") : "daily");
  const values = {
    time: useSignal("09:00"),
    every: useSignal(old?.every ?? "1h"),
    cron: useSignal(old?.cron ?? "0 9 * * *"),
    at: useSignal(old?.at ? wallTime(old.at, old.timezone) : ""),
  };
  const field = (kind.value in DAYS ? "time" : kind.value) as keyof typeof values;
  const text = values[field].value;
  const [hour, minute] = text.split(":").map(Number);
  const timing = {
    ...(field === "time"
      ? { cron: `${minute} ${hour} * * ${DAYS[kind.value]}` }
      : { [field]: text }),
    timezone: timezone.value,
  };
  // Stating a timing again would start its interval anew.
  const first = useRef(JSON.stringify(timing)).current;
  const retimed = !old || JSON.stringify(timing) !== first;

  const save = () =>
    intent("schedule-set", {
      id,
      agent: agent.value,
      name: name.value,
      message: message.value,
      thread: thread.value,
      deliverTo: deliverTo.value,
      overlap: overlap.value as Schedule["overlap"],
      ...(retimed && timing),
    });

  function use([title, when, value, words]: (typeof TEMPLATES)[number]) {
    [name.value, kind.value, message.value] = [title, when, words];
    values[when in DAYS ? "time" : (when as "at")].value = value;
  }

  return (
    <FormDialog title={old ? "Edit the schedule" : "New schedule"} submit="Save" onSubmit={save}>
      <div class="pair">
        <Field label="Name" value={name} placeholder="Optional" />
        <Field label="Agent" value={agent} options={agentOptions("Choose an agent")} required />
      </div>
      <Field label="Message" value={message} rows={3} required />
      {!old && (
        <div class="row wrap templates">
          {TEMPLATES.map((template) => (
            <Button key={template[0]} onClick={() => use(template)}>
              {template[0]}
            </Button>
          ))}
        </div>
      )}
      <div class="pair">
        <Field label="Repeat" value={kind} options={KINDS} />
        <Field key={field} {...LOOKS[field]} value={values[field]} required />
      </div>
      {text && <Preview timing={timing} />}
      <details>
        <summary class="muted">More options</summary>
        <div class="form">
          <Field
            label="Deliver to"
            value={deliverTo}
            code
            placeholder="slack:depot-slack:C0123ABCD"
            hint="A chat that gets each reply."
          />
          <div class="pair">
            <Field label="Time zone" value={timezone} code />
            <Field label="If the last one is still running" value={overlap} options={OVERLAPS} />
          </div>
          <Field label="Session" value={thread} code placeholder="A new one each time" />
        </div>
      </details>
    </FormDialog>
  );
}

/** As a `datetime-local` field takes it, which is nearly how Swedes write it. */
function wallTime(at: string, timeZone?: string): string {
  return new Date(at).toLocaleString("sv", { timeZone }).replace(" ", "T");
}

const LOOKS = {
  time: { label: "At", type: "time" },
  every: { label: "Every", code: true, placeholder: "1h 30m" },
  cron: { label: "Cron expression", code: true },
  at: { label: "At", type: "datetime-local" },
} as const;

function Preview({ timing }: { timing: Record<string, string> }) {
  const preview = useResource([JSON.stringify(timing)], () => read("schedule-preview", timing));
  const [shown, failure] = [preview.data.value, preview.failure.value];
  return (
    <div class="preview" role="status">
      {failure && <p class="bad">{`${failure.message} ${failure.remedy ?? ""}`}</p>}
      {shown && <strong>{shown.description}</strong>}
      {shown && <NextTimes times={shown.nextTimes.slice(0, 3)} />}
    </div>
  );
}

export function NextTimes({ times }: { times: string[] }) {
  return (
    <ol class="muted">
      {times.map((time) => (
        <li key={time}>{moment(time)}</li>
      ))}
    </ol>
  );
}
