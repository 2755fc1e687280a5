// The scrolling part of a chat: its turns, and the messages that wait.

import type { Signal } from "@preact/signals";
import { ArrowDown, MessageSquare } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Job } from "../api/schema";
import { ApprovalCard } from "../inbox/approval";
import { pending } from "../state/fleet";
import { can } from "../state/link";
import { Button } from "../ui/buttons";
import { agentName } from "../ui/marks";
import { Sentence } from "../ui/sentence";
import { Empty, Loaded, Loading } from "../ui/states";
import { JobAction } from "../work/jobs";
import { type Conversation, isOpen, type View } from "./conversation";
import { landOn } from "./landing";
import { discard, drafts, keyOf, type Letter, outbox } from "./outbox";
import { useScrolling } from "./scrolling";
import { Bubble, TurnView } from "./turn";

// No event says when the reason that a job waits for changes.
const REASON_MS = 2000;

export function Transcript({ conversation, at }: { conversation: Conversation; at?: number }) {
  const view = conversation.data.value;
  const waits = Boolean(view?.waiting.some((job) => !job.endedAt));
  const landed = useRef(!at);

  useLayoutEffect(() => {
    if (landed.current || !view) return;
    landed.current = true;
    const found = document.querySelector(".found");
    if (found) landOn(found, new URLSearchParams(location.search).get("q") ?? "");
    else conversation.following = !view.newer;
  });
  const { scroller, away } = useScrolling(conversation);
  useEffect(() => {
    const poll = waits ? setInterval(() => conversation.refresh(), REASON_MS) : undefined;
    return () => clearInterval(poll);
  }, [conversation, waits]);

  const { place } = conversation;
  const older = view && conversation.hasOlder(view);
  return (
    <div class="transcript">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
      <div class="scroll" {...scroller} tabIndex={0} role="log" aria-live="off">
        <div class="turns">
          {older && (view.older === true || !view.turns.length) && <Loading />}
          {view?.turns.map((turn, n) => (
            <TurnView
              key={turn.position}
              turn={turn}
              conversation={conversation}
              at={at}
              last={n === view.turns.length - 1 && !view.newer}
              resetAfter={turn.position === view.forgottenThrough}
            />
          ))}
          <Loaded from={conversation}>
            {(view) =>
              view.newer ? (
                <Loading />
              ) : (
                <Waiting conversation={conversation} view={view}>
                  {!view.turns.length && !older && (
                    <Empty icon={MessageSquare} title="No messages yet">
                      {can("operator") && <p>Say something to {agentName(place)}.</p>}
                    </Empty>
                  )}
                </Waiting>
              )
            }
          </Loaded>
        </div>
      </div>
      <ToEnd away={away} conversation={conversation} />
    </div>
  );
}

function ToEnd({ away, conversation }: { away: Signal<boolean>; conversation: Conversation }) {
  return (
    away.value && (
      <div class="to-end">
        <Button icon={ArrowDown} onClick={() => void conversation.jumpToEnd()}>
          Latest
        </Button>
      </div>
    )
  );
}

/** Its children stand in when nothing waits. */
function Waiting(props: { conversation: Conversation; view: View; children: ComponentChildren }) {
  const { waiting, turns } = props.view;
  const shown = new Set([...waiting, ...turns].map((item) => item.jobId));
  const own = outbox.value.filter(
    (letter) => keyOf(letter.place) === keyOf(props.conversation.place),
  );
  const seen = own.filter((letter) => letter.jobId && shown.has(letter.jobId));
  const letters = own.filter((letter) => !seen.includes(letter));
  useLayoutEffect(() => seen.forEach(discard));
  const held = new Set(turns.flatMap((turn) => turn.parts.map((part) => part.approval?.id)));
  const asked = (pending.data.value ?? []).filter(
    (approval) =>
      keyOf(approval) === keyOf(props.conversation.place) &&
      !held.has(approval.id) &&
      !turns.some((turn) => isOpen(turn) && turn.runId === approval.runId),
  );
  if (!waiting.length && !letters.length && !asked.length) return props.children;
  return (
    <>
      {asked.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} />
      ))}
      {waiting.map((job) => (
        <Queued key={job.jobId} job={job} />
      ))}
      {letters.map((letter) => (
        <Unsent key={letter.key} letter={letter} />
      ))}
    </>
  );
}

function Queued({ job }: { job: Job }) {
  const { state, reason, error } = job;
  const failed = state === "failed";
  return (
    <div class="queued">
      <Bubble text={job.message} />
      <div class={failed ? "row end bad" : "row end faint"}>
        <p>
          <Sentence
            text={failed ? `Not sent. ${error}` : reason ? `Queued. ${reason}` : "Sending…"}
          />
        </p>
        {(failed || reason) && <JobAction job={job} tone="quiet" />}
      </div>
    </div>
  );
}

function Unsent({ letter }: { letter: Letter }) {
  function edit() {
    const key = keyOf(letter.place);
    const text = [letter.message, drafts.value[key]].filter(Boolean).join("\n\n");
    drafts.value = { ...drafts.value, [key]: text };
    discard(letter);
  }
  return (
    <div class="queued">
      <Bubble text={letter.message} />
      {letter.refused ? (
        <div class="row end bad" role="alert">
          Not sent. {letter.trouble}
          <Button tone="quiet" onClick={edit}>
            Edit
          </Button>
        </div>
      ) : (
        <div class="row end faint">
          {letter.trouble ? `${letter.trouble} This will be sent when it can be.` : "Sending…"}
          {letter.trouble && (
            <Button tone="quiet" onClick={edit}>
              Take back
            </Button>
          )}
        </div>
      )}
    </div>
  );
}
