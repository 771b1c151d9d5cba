// The composer's menus for a session's trust level, model and effort.
import { Menu } from "@base-ui/react/menu";
import { Brain, Check, ChevronDown, Cpu, type LucideIcon, ShieldCheck, ShieldOff } from "lucide-react";
import { memo } from "react";
import { useTranslation } from "react-i18next";
import { showSettings } from "../app/place";
import { Button } from "../controls/Button";
import type { Session, SetupChange } from "../generated/protocol";
import { EFFORTS, TRUST_LEVELS } from "../settings/choices";
import { useSettings } from "../settings/store";

type Props = { setup: Session | SetupChange; disabled: boolean; onChange: (change: SetupChange) => void };

export default memo(function SetupPickers({ setup, disabled, onChange }: Props) {
  const { t } = useTranslation();
  const { settings, models } = useSettings();
  const trust = setup.trust ?? settings?.default_trust ?? "workspace_auto";
  const model = setup.model ?? (models.find((saved) => saved.default) ?? models[0])?.name;
  const effort = setup.effort ?? "default";
  return (
    <>
      <Picker
        name="trust"
        icon={trust === "full" ? ShieldOff : ShieldCheck}
        value={trust}
        disabled={disabled}
        options={TRUST_LEVELS.map((value) => ({
          value,
          label: t(`trust.${value}.name`),
          about: t(`trust.${value}.about`),
        }))}
        onChange={(value) => onChange({ trust: value })}
      />
      {model === undefined || models.length === 0 ? (
        <Button tone="link" className="connect-model" onClick={() => showSettings("models")}>
          <Cpu />
          {t("models.connect")}
        </Button>
      ) : (
        <Picker
          name="model"
          icon={Cpu}
          value={model}
          disabled={disabled}
          options={models.map((saved) => ({ value: saved.name, label: saved.name, about: saved.model }))}
          onChange={(value) => onChange({ model: value })}
        />
      )}
      <Picker
        name="effort"
        icon={Brain}
        value={effort}
        disabled={disabled}
        options={EFFORTS.map((value) => ({ value, label: t(`effort.${value}`) }))}
        onChange={(value) => onChange({ effort: value })}
      />
    </>
  );
});

type PickerProps<T> = {
  name: "trust" | "model" | "effort";
  icon: LucideIcon;
  value: T;
  options: { value: T; label: string; about?: string }[];
  disabled: boolean;
  onChange: (value: T) => void;
};

function Picker<T extends string>({ name, icon: Icon, value, options, disabled, onChange }: PickerProps<T>) {
  const { t } = useTranslation();
  const chosen = options.find((option) => option.value === value)?.label ?? value;
  const title = t(`composer.${name}`);
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger
        className={`picker picker-${name}`}
        disabled={disabled}
        title={title}
        aria-label={`${title}: ${chosen}`}
      >
        <Icon />
        <span className="clip">{chosen}</span>
        <ChevronDown />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Positioner className="popup-anchor" side="top" align="start" sideOffset={6}>
          <Menu.Popup className="popup">
            <Menu.RadioGroup value={value} onValueChange={onChange}>
              <Menu.GroupLabel className="popup-title">{title}</Menu.GroupLabel>
              {options.map((option) => (
                <Menu.RadioItem
                  key={option.value}
                  value={option.value}
                  data-value={option.value}
                  className="popup-item"
                  closeOnClick
                >
                  <span className="grow">
                    {option.label}
                    {option.about && <small>{option.about}</small>}
                  </span>
                  <Check />
                </Menu.RadioItem>
              ))}
            </Menu.RadioGroup>
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}
