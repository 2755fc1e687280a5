import { moment } from "../format";
import { jobPath } from "../paths";

const MARKED = /`([^`]+)`|\b(job-[0-9a-f]{20})\b|\b(\d{4}-\d\d-\d\dT[\d:.]+Z)/g;

/** A reason or a remedy from the server, which writes them for a terminal. */
export function Sentence({ text }: { text?: string | null }) {
  return (text ?? "").split(MARKED).map((piece: string | undefined, n) => {
    if (!piece || n % 4 === 0) return piece;
    if (n % 4 === 1) return <code>{piece}</code>;
    if (n % 4 === 3) return Number.isNaN(Date.parse(piece)) ? piece : moment(piece);
    return (
      <a class="link" href={jobPath(piece)} title={piece}>
        another job
      </a>
    );
  });
}

export function Explained({ error, remedy }: { error: string; remedy?: string | null }) {
  return (
    <>
      {error}{" "}
      <span class="muted">
        <Sentence text={remedy} />
      </span>
    </>
  );
}
