// Chooses what the files are compared with.
import { Menu } from "@base-ui/react/menu";
import { ChevronDown } from "lucide-react";
import { useTranslation } from "react-i18next";
import { ChoiceItem } from "../controls/ChoiceItem";
import type { ChangeScope } from "../generated/protocol";
import { useChangesView } from "./list";

const SCOPES: ChangeScope[] = ["turn", "session", "tree"];

export function ScopePicker({ scope }: { scope: ChangeScope }) {
  const { t } = useTranslation();
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="button plain scope">
        {t(`changes.scopes.${scope}.name`)}
        <ChevronDown />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Positioner className="popup-anchor" align="start" sideOffset={6}>
          <Menu.Popup className="popup">
            <Menu.RadioGroup value={scope} onValueChange={(scope: ChangeScope) => useChangesView.setState({ scope })}>
              {SCOPES.map((value) => (
                <ChoiceItem
                  key={value}
                  value={value}
                  label={t(`changes.scopes.${value}.name`)}
                  about={t(`changes.scopes.${value}.about`)}
                />
              ))}
            </Menu.RadioGroup>
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}
