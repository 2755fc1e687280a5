// Text that is being typed, for work that should wait until its typist pauses.

import { useEffect, useState } from "preact/hooks";
import { useQuery } from "../paths";

const PAUSE_MS = 150;

export function useSettled(text: string): string {
  const [settled, settle] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => settle(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

/** The address's `q` follows the text, and the text a link that changes `q`. */
export function useSearchText() {
  const [{ q = "" }, setQuery] = useQuery();
  const [text, type] = useState(q);
  const settled = useSettled(text);
  useEffect(() => {
    if (settled !== q) setQuery({ q: settled });
  }, [settled]);
  useEffect(() => {
    if (q !== settled) type(q);
  }, [q]);
  return { text, settled, type };
}
