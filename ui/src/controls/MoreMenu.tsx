// A "…" button with its menu of actions.
import { Menu } from "@base-ui/react/menu";
import { Ellipsis } from "lucide-react";
import { popupAnchor } from "./popup";

export type MenuAction = { name: string; label: string; run: () => unknown };

export default function MoreMenu({ label, actions }: { label: string; actions: MenuAction[] }) {
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="icon-button more-menu" aria-label={label} title={label}>
        <Ellipsis />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Positioner {...popupAnchor(label)} align="end" sideOffset={4}>
          <Menu.Popup className="popup">
            {actions.map(({ name, label, run }) => (
              <Menu.Item key={name} className="popup-item" data-action={name} onClick={() => run()}>
                {label}
              </Menu.Item>
            ))}
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}
