// Settings, a tab for each part.
import { X } from "lucide-react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../app/PageHeader";
import { type SettingsPage as Page, showSettings } from "../app/place";
import { IconButton } from "../controls/Button";
import { TabList, TabPanel, Tabs } from "../controls/Tabs";
import { Diagnostics } from "./Diagnostics";
import { General } from "./General";
import { Models } from "./Models";
import { useSettings } from "./store";
import { WebSearch } from "./WebSearch";
import "./settings.css";

const PAGES: Page[] = ["models", "general", "search", "diagnostics"];

export default function SettingsPage({ page }: { page: Page }) {
  const { t } = useTranslation();
  const settings = useSettings((state) => state.settings);
  return (
    <Tabs value={page} onValueChange={showSettings} render={<main className="page settings" />}>
      <PageHeader title={t("settings.title")}>
        <TabList tabs={PAGES.map((value) => ({ value, label: t(`settings.${value}`) }))} />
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
            {page === "models" && <Models />}
            {page === "general" && settings && <General settings={settings} />}
            {page === "search" && settings && <WebSearch saved={settings.web_search} />}
            {page === "diagnostics" && <Diagnostics />}
          </div>
        </div>
      </TabPanel>
    </Tabs>
  );
}
