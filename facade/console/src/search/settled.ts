import { useEffect, useState } from "preact/hooks";

const PAUSE_MS = 120;

/** The text as it was when its typist last paused. */
export function useSettled(text: string): string {
  const [settled, settle] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => settle(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}
