// Syntax colours. The engine and each grammar load the first time that they are needed.
import type { Root, RootContent } from "hast";
import type { LanguageFn } from "highlight.js";
import { useEffect, useState } from "react";

/** A stretch of text with one colour. */
export type Span = { text: string; className?: string };
export type Highlighter = (code: string) => Span[];

/** Longer code stays plain. */
const MAX_CHARACTERS = 30_000;

/** Each grammar, by the fence names and file endings that mean it. */
const GRAMMARS: [names: string, load: () => Promise<{ default: LanguageFn }>][] = [
  ["bash sh shell zsh", () => import("highlight.js/lib/languages/bash")],
  ["c h", () => import("highlight.js/lib/languages/c")],
  ["cpp c++ cc cxx hpp hh", () => import("highlight.js/lib/languages/cpp")],
  ["csharp cs c#", () => import("highlight.js/lib/languages/csharp")],
  ["css scss less", () => import("highlight.js/lib/languages/css")],
  ["diff patch", () => import("highlight.js/lib/languages/diff")],
  ["dockerfile", () => import("highlight.js/lib/languages/dockerfile")],
  ["go golang", () => import("highlight.js/lib/languages/go")],
  ["ini toml cfg", () => import("highlight.js/lib/languages/ini")],
  ["java", () => import("highlight.js/lib/languages/java")],
  ["json jsonc jsonl", () => import("highlight.js/lib/languages/json")],
  ["kotlin kt kts", () => import("highlight.js/lib/languages/kotlin")],
  ["lua", () => import("highlight.js/lib/languages/lua")],
  ["makefile make mk", () => import("highlight.js/lib/languages/makefile")],
  ["markdown md", () => import("highlight.js/lib/languages/markdown")],
  ["php", () => import("highlight.js/lib/languages/php")],
  ["powershell pwsh ps1", () => import("highlight.js/lib/languages/powershell")],
  ["python py pyi", () => import("highlight.js/lib/languages/python")],
  ["ruby rb", () => import("highlight.js/lib/languages/ruby")],
  ["rust rs", () => import("highlight.js/lib/languages/rust")],
  ["sql", () => import("highlight.js/lib/languages/sql")],
  ["swift", () => import("highlight.js/lib/languages/swift")],
  ["typescript ts tsx mts javascript js jsx mjs cjs", () => import("highlight.js/lib/languages/typescript")],
  ["xml html svg vue", () => import("highlight.js/lib/languages/xml")],
  ["yaml yml", () => import("highlight.js/lib/languages/yaml")],
];

const loaded = new Map<string, Highlighter>();

export const plain: Highlighter = (text) => [{ text }];

async function loadHighlighter(language: string): Promise<Highlighter> {
  const loadGrammar = GRAMMARS.find(([names]) => names.split(" ").includes(language))?.[1];
  if (!loadGrammar) return plain;
  const [{ createLowlight }, grammar] = await Promise.all([import("./engine"), loadGrammar()]);
  const engine = createLowlight({ [language]: grammar.default });
  const highlight: Highlighter = (code) =>
    code.length > MAX_CHARACTERS ? plain(code) : flatten(engine.highlight(language, code));
  loaded.set(language, highlight);
  return highlight;
}

function flatten(node: Root | RootContent, className?: string): Span[] {
  if (node.type === "text") return [{ text: node.value, className }];
  if (!("children" in node)) return [];
  const own = node.type === "element" ? node.properties.className : undefined;
  return node.children.flatMap((child) => flatten(child, Array.isArray(own) ? String(own[0]) : className));
}

/** `name` is a fence's language or a file's path. Text is plain until the grammar has loaded. */
export function useHighlighter(name: string): Highlighter {
  const language =
    name
      .toLowerCase()
      .split(/[./\\]/)
      .at(-1) ?? "";
  const [, setArrived] = useState<Highlighter>(() => plain);
  useEffect(() => {
    if (!loaded.has(language)) void loadHighlighter(language).then((highlight) => setArrived(() => highlight));
  }, [language]);
  return loaded.get(language) ?? plain;
}
