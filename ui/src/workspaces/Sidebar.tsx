// The left column: workspaces with their sessions, and the ways to start something.

import {
  Command,
  Folder,
  FolderOpen,
  FolderPlus,
  FolderX,
  Inbox,
  Plus,
  Sailboat,
  Search,
  Settings,
  SquarePen,
  X,
} from "lucide-react";
import { memo } from "react";
import { useTranslation } from "react-i18next";
import { showDialog } from "../app/dialog";
import { attempt } from "../app/notice";
import { go, showSettings, usePlace } from "../app/place";
import { IconButton } from "../controls/Button";
import { useNow } from "../controls/clock";
import { useUnfolded } from "../controls/Fold";
import type { Session, Workspace } from "../generated/protocol";
import { age } from "../i18n/format";
import { useNeeds } from "../inbox/store";
import { goToSession, importSession, titleOf } from "../sessions/actions";
import { MoreMenu, SessionMenu } from "../sessions/SessionMenu";
import { chooseFolder, newSession, removeWorkspace } from "./actions";
import { newestFirst, sessionLimit, showMoreSessions, useWorkspaces } from "./store";
import "./workspaces.css";

export function Sidebar() {
  const { t } = useTranslation();
  const { workspaces, sessions } = useWorkspaces();
  const inSettings = usePlace((state) => state.settings !== null);
  const now = useNow(60_000);
  const needs = useNeeds().length;
  const sorted = newestFirst(sessions);
  return (
    <nav className="sidebar" aria-label={t("sidebar.label")} tabIndex={-1}>
      <div className="brand">
        <Sailboat />
        {t("common.tiller")}
      </div>
      <button type="button" className="side-item new-session" aria-keyshortcuts="Control+N" onClick={newSession}>
        <SquarePen />
        <span className="clip grow">{t("sidebar.newSession")}</span>
        <kbd aria-hidden>{t("keys.newSession")}</kbd>
      </button>
      <button
        type="button"
        className="side-item open-search"
        aria-keyshortcuts="Control+K"
        onClick={() => showDialog({ type: "search", archived: false })}
      >
        <Search />
        <span className="clip grow">{t("sessions.search")}</span>
        <kbd aria-hidden>{t("keys.search")}</kbd>
      </button>
      <button type="button" className="side-item open-inbox" onClick={() => showDialog({ type: "inbox" })}>
        <Inbox />
        <span className="clip grow">{t("inbox.title")}</span>
        {needs > 0 && <span className="need-count">{needs}</span>}
      </button>
      <ul className="workspaces">
        {workspaces.map((workspace) => (
          <WorkspaceGroup
            key={workspace.path}
            workspace={workspace}
            sessions={sorted.filter((session) => session.workspace === workspace.path)}
            now={now}
          />
        ))}
      </ul>
      <button
        type="button"
        className="side-item soft open-palette"
        aria-keyshortcuts="Control+P"
        onClick={() => showDialog({ type: "palette" })}
      >
        <Command />
        <span className="clip grow">{t("commands.title")}</span>
        <kbd aria-hidden>{t("keys.palette")}</kbd>
      </button>
      <button type="button" className="side-item soft open-folder" onClick={chooseFolder}>
        <FolderPlus />
        {t("sidebar.openFolder")}
      </button>
      <button
        type="button"
        className="side-item soft open-settings"
        aria-current={inSettings && "page"}
        onClick={() => showSettings("models")}
      >
        <Settings />
        {t("settings.title")}
      </button>
    </nav>
  );
}

function WorkspaceGroup({ workspace, sessions, now }: { workspace: Workspace; sessions: Session[]; now: number }) {
  const { t } = useTranslation();
  const { path, name, exists, branch } = workspace;
  const [open, toggle] = useUnfolded(`workspace:${path}`, true);
  const limit = useWorkspaces((state) => sessionLimit(state, path));
  const place = usePlace((state) => (state.settings ? null : state.place));
  const empty = sessions.length === 0;
  const Icon = !exists ? FolderX : open && !empty ? FolderOpen : Folder;
  const startSession = () => go({ type: "new", workspace: path });
  return (
    <li className="workspace">
      <div className="workspace-head">
        <button
          type="button"
          className="side-item"
          title={path}
          aria-expanded={empty ? undefined : open}
          aria-current={place?.type === "new" && place.workspace === path && "page"}
          onClick={empty ? startSession : toggle}
        >
          <Icon />
          <span className="clip grow workspace-name">{name}</span>
          <small className={exists ? "clip branch" : "branch bad"}>{exists ? branch : t("sidebar.missing")}</small>
        </button>
        <div className="workspace-actions">
          <IconButton icon={Plus} label={t("sidebar.newSessionIn", { name })} onClick={startSession} />
          <MoreMenu
            label={t("sessions.menu", { name })}
            actions={[
              { name: "import", label: t("sessions.import"), run: () => attempt(() => importSession(path)) },
              {
                name: "archived",
                label: t("sessions.showArchived"),
                run: () => showDialog({ type: "search", archived: true }),
              },
            ]}
          />
          <IconButton icon={X} label={t("sidebar.remove", { name })} onClick={() => removeWorkspace(workspace)} />
        </div>
      </div>
      {open && (
        <ul>
          {sessions.slice(0, limit).map((session) => (
            <SessionRow
              key={session.id}
              session={session}
              current={place?.type === "session" && place.session === session.id}
              now={now}
            />
          ))}
          {sessions.length > limit && (
            <li>
              <button
                type="button"
                className="side-item soft more-sessions"
                onClick={() => attempt(() => showMoreSessions(path))}
              >
                {t("common.showMore")}
              </button>
            </li>
          )}
        </ul>
      )}
    </li>
  );
}

const SessionRow = memo(function SessionRow({
  session,
  current,
  now,
}: {
  session: Session;
  current: boolean;
  now: number;
}) {
  const { t } = useTranslation();
  const { title, status, updated_at } = session;
  return (
    <li className="session-row">
      <button
        type="button"
        className="side-item session-link"
        data-status={status}
        aria-current={current && "page"}
        onClick={() => goToSession(session)}
      >
        <span className="status-dot" role="img" aria-label={t(`status.${status}`)} />
        <span className="clip grow" title={title}>
          {titleOf(session)}
        </span>
        <small>{age(now - updated_at)}</small>
      </button>
      <SessionMenu session={session} />
    </li>
  );
});
