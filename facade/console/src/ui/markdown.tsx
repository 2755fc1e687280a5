// Markdown as elements. No HTML is ever parsed, and nothing is loaded from elsewhere.

import MarkdownIt, { type Token } from "markdown-it";
import { type ComponentChildren, h } from "preact";
import { memo } from "preact/compat";
import { CopyButton } from "./buttons";
import { Picture } from "./picture";

// Past any of these a text is shown as it is, since laying it out would stall or break the page.
const LONGEST = 150_000;
const MOST_TOKENS = 30_000;
const DEEPEST = 40;
const LINK = /^(https?:\/\/|mailto:)/i;
const PICTURE = /^(data:image\/(png|jpeg|gif|webp);|~\/|\/(?!\/))/i;
const FOR_MACHINES = /^\s*\[\[reply_to[^\]]*\]\]/;

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
// Only what names its scheme becomes a link. The rule for the rest takes `main.py` for a site.
parser.core.ruler.disable("linkify");

export const Markdown = memo(({ text, profile }: { text: string; profile: string }) => {
  const plain = <div class="markdown plain">{text}</div>;
  if (text.length > LONGEST) return plain;
  const source = text.replace(FOR_MACHINES, "").replace(/\r\n?/g, "\n");
  const found: { references?: Record<string, { href: string; title: string }> } = {};
  const all = parser.parse(source, found);
  const inner = all.flatMap((token) => token.children ?? []);
  if (all.length + inner.length > MOST_TOKENS || inner.some((token) => token.level > DEEPEST))
    return plain;
  // A link may be defined after its use.
  const [lines, links] = [source.split("\n"), JSON.stringify(found.references)];
  const blocks: Token[][] = [];
  for (const token of all) {
    if (token.level === 0 && token.nesting >= 0) blocks.push([]);
    blocks.at(-1)?.push(token);
  }
  return (
    <div class="markdown">
      {blocks.map((tokens) => (
        <Block
          tokens={tokens}
          source={[links, ...lines.slice(...(tokens[0]?.map ?? []))].join("\n")}
          profile={profile}
        />
      ))}
    </div>
  );
});

interface BlockProps {
  tokens: Token[];
  source: string;
  profile: string;
}

/** As a reply grows, only its last block is drawn again. */
const Block = memo(
  ({ tokens, profile }: BlockProps) => elements(tokens, profile),
  (a, b) => a.source === b.source,
);

function elements(tokens: Token[], profile: string): ComponentChildren[] {
  const root: ComponentChildren[] = [];
  const open: { token: Token; children: ComponentChildren[] }[] = [];
  for (const token of tokens) {
    if (token.nesting > 0) {
      open.push({ token, children: [] });
      continue;
    }
    const closed = token.nesting < 0 ? open.pop() : undefined;
    const made = closed ? branch(closed.token, closed.children) : leaf(token, profile);
    (open.at(-1)?.children ?? root).push(made);
  }
  return root;
}

function branch(token: Token, children: ComponentChildren[]): ComponentChildren {
  if (token.hidden) return children;
  if (token.tag === "a") return link(attribute(token, "href"), children);
  if (token.tag === "ol") return h("ol", { start: Number(token.attrGet("start") ?? 1) }, children);
  if (token.tag === "table") return <div class="wide">{h("table", null, children)}</div>;
  const aligned = attribute(token, "style").replace("text-align:", "");
  return h(token.tag, aligned ? { style: { textAlign: aligned } } : null, children);
}

function leaf(token: Token, profile: string): ComponentChildren {
  switch (token.type) {
    case "inline":
      return elements(token.children ?? [], profile);
    case "fence":
    case "code_block":
      return <Code language={token.info.trim().split(" ")[0]} text={token.content} />;
    case "code_inline":
      return <code>{token.content}</code>;
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "image": {
      const source = attribute(token, "src");
      if (!PICTURE.test(source)) return link(source, `Image: ${token.content || source}`);
      const path = source.startsWith("data:") ? source : parser.normalizeLinkText(source);
      return <Picture profile={profile} path={path} name={token.content} />;
    }
    default:
      return token.content;
  }
}

function link(href: string, children: ComponentChildren): ComponentChildren {
  if (!LINK.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function attribute(token: Token, name: string): string {
  return String(token.attrGet(name) ?? "");
}

export function Code({ language, text }: { language?: string; text: string }) {
  const code = text.replace(/\n$/, "");
  return (
    <div class="code">
      <div class="row">
        <span class="grow cut">{language}</span>
        <CopyButton text={code} label="Copy the code" />
      </div>
      <pre>{code}</pre>
    </div>
  );
}
