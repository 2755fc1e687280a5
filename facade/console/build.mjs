// Bundles the console into the folder that is named. Every file is stored gzipped, as it is served.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const target = process.argv[2];
const { outputFiles } = await build({
  entryPoints: ["src/main.tsx", "src/styles/main.css", "src/icon.svg"],
  entryNames: "[name]-[hash]",
  loader: { ".svg": "copy" },
  outdir: "assets",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  write: false,
});

rmSync(target, { recursive: true, force: true });
mkdirSync(join(target, "assets"), { recursive: true });
const store = (name, content) =>
  writeFileSync(join(target, `${name}.gz`), gzipSync(content, { level: 9 }));

let page = readFileSync("src/index.html", "utf8");
for (const { path, contents } of outputFiles) {
  store(`assets/${basename(path)}`, contents);
  page = page.replace(`/assets/*${extname(path)}`, `/assets/${basename(path)}`);
}
store("index.html", page);
