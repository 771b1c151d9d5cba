// Tabs in a page's header, and the panel of the chosen one.
import { Tabs as Base } from "@base-ui/react/tabs";
import type { ReactNode } from "react";

export const Tabs = Base.Root;

export function TabList({ tabs }: { tabs: { value: string; label: string; count?: number }[] }) {
  return (
    <Base.List className="tabs">
      {tabs.map(({ value, label, count }) => (
        <Base.Tab key={value} value={value} className="tab" data-tab={value}>
          {label}
          {!!count && <small className="tab-count">{count}</small>}
        </Base.Tab>
      ))}
    </Base.List>
  );
}

export function TabPanel({ value, children }: { value: string; children: ReactNode }) {
  return (
    <Base.Panel key={value} value={value} className="tab-panel" tabIndex={-1}>
      {children}
    </Base.Panel>
  );
}
