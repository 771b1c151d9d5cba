// The window's frame: the sidebar, and beside it the page for the current place.

import { useEffect } from "react";
import { useTranslation } from "react-i18next";
import { Boundary } from "../controls/Boundary";
import { pressed, useWindowKeys } from "../controls/keys";
import { onDemand } from "../controls/onDemand";
import { NewSession } from "../sessions/NewSession";
import { SessionPage } from "../sessions/SessionPage";
import { showFind, useTab } from "../sessions/tab";
import { newSession } from "../workspaces/actions";
import { FolderPrompt } from "../workspaces/FolderPrompt";
import { FolderStep } from "../workspaces/FolderStep";
import { useFolderRequest } from "../workspaces/folderRequest";
import { Sidebar } from "../workspaces/Sidebar";
import { showDialog, useDialog } from "./dialog";
import { showDrawer, usePlace } from "./place";

const Dialogs = onDemand(() => import("./Dialogs"));
const SettingsPage = onDemand(() => import("../settings/SettingsPage"));

export function Workbench() {
  const { t } = useTranslation();
  const { place, settings, drawer } = usePlace();
  const { dialog } = useDialog();
  useWindowKeys((event) => {
    if (dialog || useFolderRequest.getState().request) return;
    const inConversation = place?.type === "session" && !settings && useTab.getState().tab === "conversation";
    if (event.key === "Escape") showDrawer(null);
    if (pressed(event, "ctrl", "n")) newSession();
    else if (pressed(event, "ctrl", "k")) showDialog({ type: "search", archived: false });
    else if (pressed(event, "ctrl", "p")) showDialog({ type: "palette" });
    else if (pressed(event, "ctrl", "f") && inConversation) showFind(place.session);
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    if (drawer) document.querySelector<HTMLElement>(`.${drawer}`)?.focus();
  }, [drawer]);

  return (
    <div className="workbench" data-drawer={drawer}>
      <Sidebar />
      <Boundary key={settings ? "settings" : JSON.stringify(place)}>
        {settings ? (
          <SettingsPage page={settings} />
        ) : place?.type === "session" ? (
          <SessionPage id={place.session} />
        ) : place ? (
          <NewSession path={place.workspace} />
        ) : (
          <FolderStep />
        )}
      </Boundary>
      {dialog ? <Dialogs dialog={dialog} /> : <FolderPrompt />}
      {drawer && (
        <button type="button" className="scrim" aria-label={t("common.close")} onClick={() => showDrawer(null)} />
      )}
    </div>
  );
}
