import { patternOf } from "../search/results";

/** Marks the query's words in a message, and scrolls to the longest. */
export function landOn(found: Element, query: string): void {
  const ranges: Range[] = [];
  // A reply that tool calls interrupt is several parts, and the last stands for them all.
  const scope = found.querySelector(".bubble") ?? found.parentElement ?? found;
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (!node.parentElement?.closest(scope.matches(".bubble") ? ".bubble" : ".markdown")) continue;
    for (const match of node.textContent?.matchAll(patternOf(query)) ?? []) {
      const range = new Range();
      range.setStart(node, match.index);
      range.setEnd(node, match.index + match[0].length);
      ranges.push(range);
    }
  }
  CSS.highlights?.set("found", new Highlight(...ranges.slice(0, 200)));
  const [longest] = ranges.toSorted((a, b) => String(b).length - String(a).length);
  const { top } = (longest ?? found).getBoundingClientRect();
  found.closest(".scroll")?.scrollBy(0, top - innerHeight / 3);
}
