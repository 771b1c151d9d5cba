// A session's page: its tabs, the dock with the approval and the composer, and the right column.

import { PanelRight } from "lucide-react";
import { useEffect, useLayoutEffect } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../app/PageHeader";
import { showDrawer } from "../app/place";
import { ApprovalDock } from "../approval/ApprovalDock";
import { useListing } from "../changes/list";
import { Composer } from "../composer/Composer";
import { Queue } from "../composer/Queue";
import { IconButton } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { Loading } from "../controls/Loading";
import { onDemand } from "../controls/onDemand";
import { TabList, TabPanel, Tabs } from "../controls/Tabs";
import { markSeen } from "../inbox/store";
import { Inspector } from "../inspector/Inspector";
import { useWorkspaces } from "../workspaces/store";
import { openSession, reloadSession, useOpenSession } from "./open";
import { RunState } from "./RunState";
import { SessionMenu } from "./SessionMenu";
import { showTab, TABS, type Tab, useTab } from "./tab";
import "./sessions.css";

const Timeline = onDemand(() => import("../conversation/Timeline"));
const ChangesTab = onDemand(() => import("../changes/ChangesTab"));
const ContextTab = onDemand(() => import("../context/ContextTab"));
const TraceTab = onDemand(() => import("../trace/TraceTab"));

export function SessionPage({ id }: { id: string }) {
  const { t } = useTranslation();
  const tab = useTab((showing) => (showing.session === id ? showing.tab : "conversation"));
  const setTab = (next: Tab) => showTab(id, next);
  const view = useOpenSession((open) => (open.id === id ? open.view : null));
  const error = useOpenSession((open) => open.error);
  const listed = useWorkspaces((state) => state.sessions[id]);
  const session = view?.session ?? listed;
  const listing = useListing(id, view?.records, tab === "changes");
  const tabs = TABS.map((value) =>
    value === "changes"
      ? { value, label: t("changes.tab"), count: listing.list?.files.length }
      : { value, label: t(`session.${value}`) },
  );
  useEffect(() => {
    openSession(id);
    return () => {
      openSession(null);
      showTab(null, "conversation");
    };
  }, [id]);
  useLayoutEffect(() => {
    if (session) markSeen(session);
    if (listed) markSeen(listed);
  }, [session, listed]);

  return (
    <>
      <Tabs
        value={tab}
        onValueChange={setTab}
        render={<main className="page session" data-status={session?.status} data-showing={tab} />}
      >
        <PageHeader title={session?.title || t("session.untitled")}>
          <TabList tabs={tabs} />
          <div className="menu-slot">{session && <SessionMenu session={session} />}</div>
          <IconButton
            className="inspector-toggle"
            icon={PanelRight}
            label={t("inspector.show")}
            onClick={() => showDrawer("inspector")}
          />
        </PageHeader>
        <TabPanel value={tab}>
          {!view ? (
            <div className="centered">{!error && <Loading />}</div>
          ) : tab === "conversation" ? (
            <Timeline view={view} />
          ) : tab === "changes" ? (
            <ChangesTab session={view.session} listing={listing} onSent={() => setTab("conversation")} />
          ) : tab === "trace" ? (
            <TraceTab session={id} conversation={view.records} />
          ) : (
            <ContextTab session={view.session} compacting={view.live.compacting} />
          )}
        </TabPanel>
        <div className="dock column">
          {error && <ErrorNotice error={error} onRetry={reloadSession} />}
          {view && <RunState view={view} />}
          {view && <ApprovalDock approvals={view.approvals} session={view.session} />}
          {view && <Queue session={view.session} />}
          {session && <Composer workspace={session.workspace} session={session} compacting={view?.live.compacting} />}
        </div>
      </Tabs>
      <Inspector session={session} jobs={view?.jobs} />
    </>
  );
}
