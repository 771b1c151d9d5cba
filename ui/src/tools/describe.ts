// Words for a call's line. A model can send any input to any tool name, so nothing here trusts its shape.
import { t } from "i18next";
import {
  Braces,
  FilePen,
  FileText,
  FolderTree,
  GitBranch,
  Globe,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestionMark,
  Search,
  SquareTerminal,
  Terminal,
  Wrench,
} from "lucide-react";
import type { Call, Detail, JsonValue } from "../generated/protocol";
import { exitText } from "../i18n/format";

/** `subject` is drawn as code, after the label. */
export type Description = { icon: LucideIcon; label?: string; subject?: string };

const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm;
const JOB_ACTIONS = ["output", "input", "stop"] as const;

/** One field of an input as text; empty when it is absent or not a plain value. */
export function field(input: JsonValue, name: string): string {
  const value = typeof input === "object" && input !== null && !Array.isArray(input) ? input[name] : undefined;
  return value === undefined || typeof value === "object" ? "" : String(value);
}

export function describe({ tool, input }: Call): Description {
  const fields = (...names: string[]) =>
    names
      .map((name) => field(input, name))
      .filter(Boolean)
      .join("  ");
  switch (tool) {
    case "read":
      return { icon: FileText, label: t("tools.read"), subject: fields("path") };
    case "search":
      return { icon: Search, label: t("tools.search"), subject: fields("pattern", "path", "glob") };
    case "list":
      return { icon: FolderTree, label: t("tools.list"), subject: fields("path", "glob") || "." };
    case "symbols":
      return {
        icon: Braces,
        label: t(fields("name") ? "tools.definition" : "tools.outline"),
        subject: fields("name", "path"),
      };
    case "git":
      return { icon: GitBranch, subject: `git ${fields("query", "rev", "path")}` };
    case "edit":
    case "write":
      return { icon: FilePen, label: t(`tools.${tool}`), subject: fields("path") };
    case "apply_patch": {
      const paths = Array.from(fields("input").matchAll(PATCHED_FILE), (match) => match[1]);
      return { icon: FilePen, label: t("tools.apply_patch"), subject: paths.join("  ") };
    }
    case "shell":
      return { icon: Terminal, label: fields("command") ? undefined : t("tools.shell"), subject: fields("command") };
    case "job": {
      const action = JOB_ACTIONS.find((known) => known === fields("action")) ?? "other";
      return { icon: SquareTerminal, label: t(`tools.job.${action}`, { id: fields("id") }), subject: fields("text") };
    }
    case "todo":
      return { icon: ListChecks, label: t("tools.todo") };
    case "web_fetch":
      return { icon: Globe, label: t("tools.web_fetch"), subject: fields("url") };
    case "web_search":
      return { icon: Globe, label: t("tools.web_search"), subject: fields("query") };
    case "ask":
      return { icon: MessageCircleQuestionMark, label: fields("question") || t("tools.ask") };
    default:
      return { icon: Wrench, label: t("tools.unknown"), subject: tool };
  }
}

/** What came of a call, in a few words. */
export function outcome(tool: string, detail: Detail): string {
  switch (detail.type) {
    case "lines":
      return detail.last === 0 ? t("tools.emptyFile") : t("tools.lines", { first: detail.first, last: detail.last });
    case "ocr":
      return t("tools.ocr");
    case "found":
      return t(detail.cut ? "tools.foundCut" : "tools.found", { count: detail.count });
    case "changes":
      return t("tools.filesChanged", { count: detail.files.length });
    case "command":
      return exitText(detail.exit);
    case "job":
      return tool === "shell" ? t("tools.background", { id: detail.id }) : "";
    case "plan": {
      const done = detail.items.filter(({ status }) => status === "done").length;
      return t("inspector.fraction", { part: done, whole: detail.items.length });
    }
    case "page":
      return detail.title ?? "";
  }
}

/** Such as "Read 4 files, searched twice". */
export function summariseLookups(calls: Call[]): string {
  const made = (tool: string) => calls.filter((call) => call.tool === tool);
  const files = new Set(made("read").map(({ input }) => field(input, "path"))).size;
  const phrases = (["read", "search", "list", "symbols", "git"] as const).flatMap((tool) => {
    const count = tool === "read" ? files : made(tool).length;
    if (count === 0) return [];
    return tool === "search" && count === 2 ? t("lookups.searchTwice") : t(`lookups.${tool}`, { count });
  });
  const sentence = phrases.join(t("lookups.separator"));
  return sentence.charAt(0).toUpperCase() + sentence.slice(1);
}
