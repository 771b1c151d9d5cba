// The bar at the top of every page.
import { PanelLeft } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "../controls/Button";
import { showDrawer } from "./place";

export function PageHeader({ title, children }: { title: string; children?: ReactNode }) {
  const { t } = useTranslation();
  return (
    <header className="page-header">
      <IconButton
        className="sidebar-toggle"
        icon={PanelLeft}
        label={t("sidebar.show")}
        onClick={() => showDrawer("sidebar")}
      />
      <h1 className="clip">{title}</h1>
      {children}
    </header>
  );
}
