// Settings, a tab for each part.

import { X } from "lucide-react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../app/PageHeader";
import { type SettingsPage as Page, SETTINGS_PAGES, showSettings } from "../app/place";
import { IconButton } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { TabList, TabPanel, Tabs } from "../controls/Tabs";
import { useReply } from "../host/requests";
import { Diagnostics } from "./Diagnostics";
import { General } from "./General";
import { Models } from "./Models";
import { Reviewer } from "./Reviewer";
import { Shortcuts } from "./Shortcuts";
import { useSettings } from "./store";
import { TrustAndRules } from "./TrustAndRules";
import { WebSearch } from "./WebSearch";
import "./settings.css";

export default function SettingsPage({ page }: { page: Page }) {
  const { t } = useTranslation();
  const settings = useSettings((state) => state.settings);
  const problems = useReply("settings.problems", {}, settings);
  return (
    <Tabs value={page} onValueChange={showSettings} render={<main className="page settings" />}>
      <PageHeader title={t("settings.title")}>
        <TabList tabs={SETTINGS_PAGES.map((value) => ({ value, label: t(`settings.${value}`) }))} />
        <IconButton
          className="close-settings"
          icon={X}
          label={t("settings.close")}
          onClick={() => showSettings(null)}
        />
      </PageHeader>
      <TabPanel value={page}>
        <div className="settings-scroll">
          <div className="form settings-body">
            {problems.error && <ErrorNotice error={problems.error} onRetry={problems.reload} inForm />}
            {problems.reply && problems.reply.length > 0 && (
              <section className="card setting-problems">
                <h2>{t("settings.problems")}</h2>
                {problems.reply.map(({ message, hint }) => (
                  <p key={message}>
                    {message} <small>{hint}</small>
                  </p>
                ))}
              </section>
            )}
            {page === "models" && <Models />}
            {page === "trust" && settings && <TrustAndRules settings={settings} />}
            {page === "reviewer" && settings && <Reviewer saved={settings.reviewer} />}
            {page === "general" && settings && <General settings={settings} />}
            {page === "search" && settings && <WebSearch saved={settings.web_search} />}
            {page === "shortcuts" && <Shortcuts />}
            {page === "diagnostics" && <Diagnostics />}
          </div>
        </div>
      </TabPanel>
    </Tabs>
  );
}
