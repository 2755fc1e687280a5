// A window of one session's turns, which moves as the reader scrolls.

import { signal } from "@preact/signals";
import { type Delta, deltaOf, type LogEvent, nameOf, sessionOf } from "../api/events";
import { read } from "../api/http";
import type { Job, Turn } from "../api/schema";
import { isConnected, type Named, offers } from "../state/fleet";
import { Resource } from "../state/resource";

export interface Place extends Named {
  sessionKey: string;
}

/** `head` is the id of the newest event that it can reflect. */
export type Known = Turn & { head: number };

export interface View {
  turns: Known[];
  /** `runtime`: the log has no older turns, and a gateway has not been asked for its own. */
  older: boolean | "runtime";
  newer: boolean;
  forgottenThrough: number;
  /** The session's jobs that have no turn: those that wait, and any that just failed without one. */
  waiting: Job[];
}

export type Writing = { [Kind in Delta["kind"]]?: Delta };

const PAGE = 10;
const MOST = 60;
const CHANGES = /^(run\.|job\.|(exec\.)?approval\.|chat$|session\.(message|tool)$)/;
const RELEASES = /^(runtime\.status|fleet\.|budget\.)/;
// A longer text takes longer to draw, so it is drawn less often.
const LENGTH_PER_MS = 250;

export function isOpen(turn: Turn): boolean {
  return turn.state === "running" || turn.state === "waiting";
}

export class Conversation extends Resource<View> {
  readonly writing = signal<Writing>({});
  /** Whether the reader is at the end, so that new turns push old ones out. */
  following: boolean;
  private heard: Writing = {};
  private drawing?: number;
  private earlier?: Known[];
  private afresh = false;
  private touched = new Set<string>();

  /** `around` is the id of a message to open at. */
  constructor(
    readonly place: Place,
    private around?: number,
  ) {
    super((view) => this.update(view), { on: (event) => this.hear(event) });
    this.following = !around;
  }

  hasOlder({ older }: View): boolean {
    const { profile } = this.place;
    return older === "runtime" ? offers(profile, "history") && isConnected(profile) : older;
  }

  loadOlder(): Promise<void> {
    return this.extend(async (view) => {
      const first = view.turns[0]?.position ?? Infinity;
      if (view.older === true && first > 0) {
        const page = await this.page({ before: first });
        return keepFirst({ ...view, turns: [...page.turns, ...view.turns], older: page.older });
      }
      this.earlier ??= known((await read("earlier-turns", this.place)).turns, 0);
      const rest = this.earlier.filter((turn) => turn.position < first);
      const turns = [...rest.slice(-PAGE), ...view.turns];
      return keepFirst({ ...view, turns, older: rest.length > PAGE });
    });
  }

  loadNewer(): Promise<void> {
    return this.extend(async (view) => {
      const last = view.turns.at(-1)?.position ?? 0;
      const rest = this.earlier?.filter((turn) => turn.position > last).slice(0, PAGE) ?? [];
      const page = rest.length
        ? { turns: rest, newer: true }
        : await this.page({ after: Math.max(last, 1) });
      return keepLast({ ...view, turns: [...view.turns, ...page.turns], newer: page.newer });
    });
  }

  jumpToEnd(): Promise<void> {
    this.following = true;
    this.afresh ||= this.data.peek()?.newer ?? true;
    this.around = undefined;
    return this.refresh();
  }

  private extend(step: (view: View) => Promise<View>): Promise<void> {
    return this.change((view) => (view ? step(view) : this.update(view)));
  }

  /** Jobs are read first, so that one which starts meanwhile is seen twice rather than not at all. */
  private async update(view: View | undefined): Promise<View> {
    const asked = this.openJobs();
    const [jobs, next] = await Promise.all([
      asked,
      view && !this.afresh ? asked.then(() => this.withChanges(view)) : this.opened(),
    ]);
    const started = new Set(next.turns.map((turn) => turn.runId));
    const runOf = (job: Job) => `${job.jobId}:${job.attempts + Number(job.state === "queued")}`;
    return { ...next, waiting: jobs.filter((job) => !started.has(runOf(job))) };
  }

  private async opened(): Promise<Omit<View, "waiting">> {
    const page = await this.page({ around: this.around });
    this.afresh = false;
    return page;
  }

  /** Only open turns change, and those that an event has named, and the tokens of the one before. */
  private async withChanges(view: View): Promise<Omit<View, "waiting">> {
    const logged = view.turns.filter((turn) => turn.position > 0);
    const touched = this.touched;
    this.touched = new Set();
    const first = logged.findIndex((turn) => isOpen(turn) || touched.has(turn.runId));
    const from = logged.at(first < 0 ? Math.max(-2, -logged.length) : Math.max(0, first - 1));
    if (!from && view.newer) return view;
    const after = from ? from.position - 1 : 1;
    const kept = view.turns.filter((turn) => turn.position <= after);
    const limit = view.newer ? view.turns.length - kept.length : MOST;
    const page = await this.page({ after, limit });
    if (page.newer && this.following) return this.opened();
    const next = { ...page, older: view.older, turns: [...kept, ...page.turns] };
    return this.following ? keepLast(next) : keepFirst(next);
  }

  private async page(where: { before?: number; after?: number; around?: number; limit?: number }) {
    const page = await read("turns", { ...this.place, limit: PAGE, ...where });
    return {
      turns: known(page.turns, page.head),
      older: page.hasOlder || ("runtime" as const),
      newer: page.hasNewer,
      forgottenThrough: page.forgottenThrough,
    };
  }

  private async openJobs(): Promise<Job[]> {
    const list = (limit: number, state?: Job["state"]) =>
      read("jobs", { ...this.place, state, limit });
    const pages = await Promise.all([list(200, "queued"), list(200, "running"), list(5)]);
    const found = new Map(pages.flatMap((page) => page.jobs).map((job) => [job.jobId, job]));
    const own = [...found.values()].filter(
      (job) =>
        job.sessionKey === this.place.sessionKey &&
        (!job.endedAt || (job.state === "failed" && !job.attempts)),
    );
    return own.reverse().sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  }

  /** Whether the event calls for a read. */
  private hear(event: LogEvent): boolean {
    const name = nameOf(event);
    if (RELEASES.test(name)) return Boolean(this.data.peek()?.waiting.length);
    if (event.profile !== this.place.profile) return false;
    const session = sessionOf(event);
    if (session ? session !== this.place.sessionKey : !name.includes("approval.")) return false;
    const delta = deltaOf(event);
    if (delta) {
      this.write(delta);
      return false;
    }
    if (name === "sessions.changed") {
      this.earlier = undefined;
      this.afresh = true;
    }
    if (event.type === "run.usage") this.touched.add(event.runId);
    const tool = event.type === "gateway.event" && event.payload?.stream === "tool";
    return this.afresh || tool || CHANGES.test(name);
  }

  private write(delta: Delta): void {
    this.heard = { ...this.heard, [delta.kind]: delta };
    this.drawing ??= setTimeout(
      () => {
        this.drawing = undefined;
        this.writing.value = this.heard;
      },
      Math.max(16, delta.text.length / LENGTH_PER_MS),
    );
  }
}

function known(turns: Turn[], head: number): Known[] {
  return turns.map((turn) => ({ ...turn, head }));
}

function keepFirst<V extends Omit<View, "waiting">>(view: V): V {
  if (view.turns.length <= MOST) return view;
  return { ...view, turns: view.turns.slice(0, MOST), newer: true };
}

function keepLast<V extends Omit<View, "waiting">>(view: V): V {
  if (view.turns.length <= MOST) return view;
  return { ...view, turns: view.turns.slice(-MOST), older: true };
}
