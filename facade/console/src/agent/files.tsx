import { FileText } from "lucide-preact";
import { intent, read } from "../api/http";
import { useQuery } from "../paths";
import { toast } from "../state/action";
import { addressOf, offers } from "../state/fleet";
import { can } from "../state/link";
import { stored } from "../state/stored";
import { Button } from "../ui/buttons";
import { Form, Segments } from "../ui/form";
import { Empty, Loaded } from "../ui/states";
import { type TabProps, useFromRuntime } from "./tab";

const FILES: Record<string, string | undefined> = {
  AGENTS: "How it works: its tasks, rules and priorities.",
  SOUL: "Its personality, tone and boundaries.",
  IDENTITY: "Its name, and who it is.",
  USER: "What it should know about you.",
  TOOLS: "Notes on its tools and surroundings.",
  MEMORY: "What it has chosen to remember.",
  HEARTBEAT: "What it checks each time that its heartbeat wakes it.",
};

/** What has been typed and not saved, with the text that it started from. It outlives a reload. */
const edits = stored<Record<string, { base: string; text: string } | undefined>>(
  () => sessionStorage,
  "edits",
  {},
);

export function Instructions({ agent }: TabProps) {
  const { profile, agentId } = agent;
  const [{ file = "AGENTS" }, setQuery] = useQuery();
  const name = `${file}.md`;
  const names = Object.keys(FILES).filter(
    (each) => each !== "HEARTBEAT" || offers(profile, "cron"),
  );
  const keyOf = (each: string) => `${addressOf(agent)}/${each}`;
  const load = async () =>
    (await read("agent-file", { profile, agentId, name })).file.content ?? "";
  const saved = useFromRuntime(agent, [name], load);
  const edit = edits.value[keyOf(file)];
  const keep = (value: typeof edit) => {
    edits.value = { ...edits.value, [keyOf(file)]: value };
  };

  async function save() {
    if (!edit) return;
    const current = await load();
    if (current !== edit.base && current !== edit.text) {
      keep({ ...edit, base: current });
      throw new Error(
        `${name} has changed since you began. Save again to replace that, or discard your edit to see it.`,
      );
    }
    await intent("agent-file-set", { profile, agentId, name, content: edit.text });
    await saved.refresh();
    const typed = edits.value[keyOf(file)]?.text ?? edit.text;
    keep(typed === edit.text ? undefined : { base: edit.text, text: typed });
    toast({ text: `Saved ${name}.` });
  }

  const editor = (content: string) => (
    <Form
      key={name}
      submit="Save"
      disabled={!edit}
      onSubmit={save}
      buttons={edit && <Button onClick={() => keep(undefined)}>Discard</Button>}
    >
      <textarea
        class="mono file"
        aria-label={name}
        placeholder={`${name} is empty.`}
        value={edit?.text ?? content}
        onInput={({ currentTarget: { value: text } }) =>
          keep(text === content ? undefined : { base: edit?.base ?? content, text })
        }
      />
    </Form>
  );
  const reader = (content: string) =>
    content ? (
      <pre class="card plain">{content}</pre>
    ) : (
      <Empty icon={FileText} title={`${name} is empty`} />
    );

  return (
    <div class="stack">
      <Segments
        label="File"
        value={file}
        options={names.map((each) => [each, each + (edits.value[keyOf(each)] ? " •" : "")])}
        onChange={(file) => setQuery({ file })}
      />
      <p class="muted">{FILES[file]}</p>
      <Loaded from={saved}>{can("operator") ? editor : reader}</Loaded>
    </div>
  );
}
