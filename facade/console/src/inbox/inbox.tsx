import { Inbox as InboxIcon } from "lucide-preact";
import { read } from "../api/http";
import { chatPath } from "../paths";
import { APPROVAL_EVENTS, pending } from "../state/fleet";
import { useResource } from "../state/resource";
import { agentName, Time } from "../ui/marks";
import { Page, Section } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { ApprovalCard, Outcome } from "./approval";

const ANSWERED = 20;

export function Inbox() {
  return (
    <Page title="Inbox" narrow>
      <Loaded from={pending}>
        {(approvals) =>
          approvals.length ? (
            // Oldest first, so that a new one never slides under a finger.
            <div class="stack">
              {approvals.toReversed().map((approval, place) => (
                <ApprovalCard
                  key={`${approval.profile}/${approval.id}`}
                  approval={approval}
                  place={place}
                />
              ))}
            </div>
          ) : (
            <Empty icon={InboxIcon} title="Nothing is waiting for you">
              <p>When an agent on any runtime asks to run a command, it shows up here.</p>
            </Empty>
          )
        }
      </Loaded>
      <Answered />
    </Page>
  );
}

function Answered() {
  const load = async () => {
    const limit = ANSWERED + (pending.data.peek()?.length ?? 0);
    const { approvals } = await read("approvals", { limit });
    return approvals.filter((approval) => approval.state !== "pending").slice(0, ANSWERED);
  };
  const approvals = useResource([], load, { on: APPROVAL_EVENTS }).data.value;
  if (!approvals?.length) return null;
  return (
    <Section title="Earlier">
      <ul class="list">
        {approvals.map((approval) => (
          <li key={`${approval.profile}/${approval.id}`}>
            <a class="line" href={chatPath(approval)}>
              <code class="grow cut">{approval.command}</code>
              <span class="muted cut roomy">{agentName(approval)}</span>
              <Outcome approval={approval} />
              <span class="when">
                <Time at={approval.endedAt ?? approval.createdAt} />
              </span>
            </a>
          </li>
        ))}
      </ul>
    </Section>
  );
}
