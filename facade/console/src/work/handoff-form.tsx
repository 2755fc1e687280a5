import { useSignal } from "@preact/signals";
import { Workflow } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { intent, newKey } from "../api/http";
import { jobPath } from "../paths";
import { can } from "../state/link";
import { agentOptions } from "../ui/agents";
import { Button } from "../ui/buttons";
import { FormDialog, openDialog } from "../ui/dialog";
import { Field } from "../ui/form";

export function HandOffButton() {
  return (
    can("operator") && (
      <Button tone="primary" icon={Workflow} onClick={() => openDialog(<HandOff />)}>
        Hand off
      </Button>
    )
  );
}

export function HandOff() {
  const { route } = useLocation();
  const [source, target, task] = [useSignal(""), useSignal(""), useSignal("")];
  const [context, deliverables, criteria] = [useSignal(""), useSignal(""), useSignal("")];
  const idempotencyKey = useMemo(newKey, []);
  async function send() {
    const { jobId } = await intent("agents-handoff", {
      sourceAgentId: source.value,
      targetAgentId: target.value,
      task: task.value,
      context: context.value,
      deliverables: deliverables.value.split("\n"),
      acceptanceCriteria: criteria.value,
      // A person starts a chain, whatever the source agent is doing.
      parentJobId: "",
      idempotencyKey,
    });
    route(jobPath(jobId));
  }
  return (
    <FormDialog title="Hand off a task" submit="Hand off" onSubmit={send}>
      <div class="pair">
        <Field label="To" value={target} options={agentOptions("Choose an agent")} required />
        <Field label="Report back to" value={source} options={agentOptions("No agent")} />
      </div>
      <Field label="Task" value={task} rows={3} required />
      <Field label="Context" value={context} rows={2} placeholder="Optional" />
      <div class="pair">
        <Field label="Deliverables" value={deliverables} rows={2} placeholder="One on each line" />
        <Field label="Done when" value={criteria} rows={2} placeholder="Optional" />
      </div>
    </FormDialog>
  );
}
