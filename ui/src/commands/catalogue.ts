// Every action that the palette and the composer's slash commands reach.
import { t } from "i18next";
import { showDialog } from "../app/dialog";
import { go, SETTINGS_PAGES, showSettings } from "../app/place";
import { configure } from "../composer/setup";
import type { Session } from "../generated/protocol";
import { call } from "../host";
import { rewindLastMessage } from "../rewind/actions";
import { exportSession, goToSession, importSession, sessionActions, titleOf } from "../sessions/actions";
import { compact } from "../sessions/open";
import { showFind, showTab, TABS } from "../sessions/tab";
import { isActive } from "../sessions/view";
import { EFFORTS, LANGUAGES, MODES, THEMES, TRUST_LEVELS } from "../settings/choices";
import { setSetting, useSettings } from "../settings/store";
import { chooseFolder, newSession, removeWorkspace } from "../workspaces/actions";
import { newestFirst, useWorkspaces } from "../workspaces/store";

export type Command = {
  label: string;
  /** What follows the slash in the composer. A second word is a choice, as in `trust ask`. */
  slash?: string;
  /** Whatever is typed after the name goes to `run`. */
  takesText?: boolean;
  /** Its keys, or where it leads. */
  note?: string;
  /** Undefined while it cannot be used. */
  run?: (text: string) => unknown;
};

function choice(setting: string, value: string): string {
  return t("commands.choice", { setting, value });
}

/** What can be done from a composer. `session` is undefined before the first message. */
export function composerCommands(session: Session | undefined): Command[] {
  const { models, settings } = useSettings.getState();
  const idle = session && !isActive(session) ? session : undefined;
  return [
    ...MODES.map((mode) => ({
      slash: mode,
      label: choice(t("composer.mode"), t(`mode.${mode}.name`)),
      run: () => configure(session, { mode }),
    })),
    ...models.map(({ name }) => ({
      slash: `model ${name}`,
      label: choice(t("composer.model"), name),
      run: () => configure(session, { model: name }),
    })),
    ...TRUST_LEVELS.map((trust) => ({
      slash: `trust ${trust}`,
      label: choice(t("composer.trust"), t(`trust.${trust}.name`)),
      run: () =>
        trust === "reviewed" && !settings?.reviewer ? showSettings("reviewer") : configure(session, { trust }),
    })),
    ...EFFORTS.map((effort) => ({
      slash: `effort ${effort}`,
      label: choice(t("composer.effort"), t(`effort.${effort}`)),
      run: () => configure(session, { effort }),
    })),
    { slash: "compact", takesText: true, label: t("context.compact"), run: idle && ((text) => compact(idle.id, text)) },
    { slash: "rewind", label: t("commands.rewind"), run: idle && (() => rewindLastMessage(idle.id)) },
    { slash: "find", label: t("find.label"), note: t("keys.find"), run: session && (() => showFind(session.id)) },
    {
      slash: "stop",
      label: t("commands.stop"),
      run: session && !idle ? () => call("sessions.stop", { session: session.id }) : undefined,
    },
    ...TABS.map((tab) => ({
      slash: tab === "changes" ? "diff" : tab === "conversation" ? undefined : tab,
      label: choice(t("commands.show"), t(tab === "changes" ? "changes.tab" : `session.${tab}`)),
      run: session && (() => showTab(session.id, tab)),
    })),
    ...(["markdown", "json"] as const).map((format) => ({
      slash: `export ${format}`,
      label: t(`sessions.export_${format}`),
      run: session && (() => exportSession(session, format)),
    })),
    ...(session ? sessionActions(session) : [])
      .filter(({ name }) => !name.startsWith("export"))
      .map(({ name, label, run }) => ({ slash: name === "fork" || name === "rename" ? name : undefined, label, run })),
  ];
}

export function windowCommands(): Command[] {
  return [
    { slash: "new", label: t("sidebar.newSession"), note: t("keys.newSession"), run: newSession },
    { label: t("inbox.title"), run: () => showDialog({ type: "inbox" }) },
    {
      slash: "search",
      label: t("sessions.search"),
      note: t("keys.search"),
      run: () => showDialog({ type: "search", archived: false }),
    },
    { label: t("sessions.showArchived"), run: () => showDialog({ type: "search", archived: true }) },
    { label: t("sidebar.openFolder"), run: chooseFolder },
    ...SETTINGS_PAGES.map((page) => ({
      slash: page === "shortcuts" ? "help" : page === "general" ? "settings" : undefined,
      label: choice(t("settings.title"), t(`settings.${page}`)),
      run: () => showSettings(page),
    })),
    ...THEMES.map((theme) => ({
      label: choice(t("general.theme"), t(`general.${theme}`)),
      run: () => setSetting("theme", theme),
    })),
    ...LANGUAGES.map((language) => ({
      label: choice(t("general.language"), t(`general.${language}`)),
      run: () => setSetting("language", language),
    })),
  ];
}

/** The workspaces' actions, and the sessions that the sidebar knows together with `found`. */
export function placeCommands(found: Session[]): Command[] {
  const { workspaces, sessions } = useWorkspaces.getState();
  return [
    ...newestFirst(sessions)
      .concat(found.filter(({ id }) => sessions[id]?.archived !== false))
      .map((session) => ({
        label: titleOf(session),
        note: workspaces.find(({ path }) => path === session.workspace)?.name,
        run: () => goToSession(session),
      })),
    ...workspaces.flatMap((workspace) => {
      const { name, path } = workspace;
      return [
        { label: t("sidebar.newSessionIn", { name }), run: () => go({ type: "new", workspace: path }) },
        { label: t("sessions.import"), note: name, run: () => importSession(path) },
        { label: t("sidebar.remove", { name }), run: () => removeWorkspace(workspace) },
      ];
    }),
  ];
}
