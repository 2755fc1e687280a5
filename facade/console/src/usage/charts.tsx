import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { GetUsageResponse, Totals } from "../api/schema";
import { day, tokensOf } from "../format";
import { Button } from "../ui/buttons";

export interface Measure {
  of: (totals: Totals) => number;
  words: (value: number) => string;
}

export const DAY_MS = 86_400_000;
const LEADERS = 8;

export function ByDay({ usage, measure }: { usage: GetUsageResponse; measure: Measure }) {
  const spent = new Map(usage.byDay.map((row) => [row.day, measure.of(row)]));
  const first = Date.parse(usage.since);
  const days = Array.from({ length: (Date.parse(usage.until) - first) / DAY_MS + 1 }, (_, n) =>
    new Date(first + n * DAY_MS).toISOString().slice(0, 10),
  );
  const top = roundedUp(Math.max(...spent.values()));
  return (
    <div class="card chart">
      <div class="scale faint" aria-hidden="true">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{measure.words(value)}</span>
        ))}
      </div>
      <ol>
        {days.map((date) => {
          const value = spent.get(date) ?? 0;
          const words = `${day(date)}: ${measure.words(value)}`;
          return (
            <li key={date} aria-label={words} data-words={words} tabIndex={value ? 0 : undefined}>
              {value > 0 && <i style={{ height: share(value, top) }} />}
            </li>
          );
        })}
      </ol>
      <div class="dates faint" aria-hidden="true">
        {[0, days.length >> 1, -1].map((n) => (
          <span key={n}>{day(days.at(n) ?? usage.since)}</span>
        ))}
      </div>
    </div>
  );
}

interface RankingProps<Row> {
  rows: Row[];
  measure: Measure;
  name: (row: Row) => ComponentChildren;
}

export function Ranking<Row extends Totals>({ rows, measure, name }: RankingProps<Row>) {
  const all = useSignal(false);
  const ranked = rows.filter(tokensOf).sort((a, b) => measure.of(b) - measure.of(a));
  const most = Math.max(...ranked.map(measure.of));
  const showAll = () => {
    all.value = true;
  };
  return (
    <ol class="card ranking">
      {ranked.slice(0, all.value ? undefined : LEADERS).map((row) => (
        <li>
          <div class="row">
            <span class="grow cut">{name(row)}</span>
            {measure.of(row) ? measure.words(measure.of(row)) : <span class="faint">Unknown</span>}
          </div>
          <Meter value={measure.of(row)} most={most} />
        </li>
      ))}
      {!all.value && ranked.length > LEADERS && (
        <li>
          <Button tone="quiet" onClick={showAll}>
            Show all {ranked.length}
          </Button>
        </li>
      )}
    </ol>
  );
}

export function Meter({ value, most, tone }: { value: number; most: number; tone?: string }) {
  return (
    <div class={`meter ${tone ?? ""}`}>
      <i style={{ width: share(value, most) }} />
    </div>
  );
}

function share(value: number, most: number): string {
  return `${most ? Math.min(100, (100 * value) / most) : 0}%`;
}

/** To a number whose half is round too. */
function roundedUp(value: number): number {
  if (!(value > 0)) return 1;
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 3, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}
