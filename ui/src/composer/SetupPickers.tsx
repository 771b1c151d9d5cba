// The composer's menus for a session's mode, trust level, model and effort.
import { Menu } from "@base-ui/react/menu";
import { Brain, ChevronDown, ClipboardList, Cpu, Hammer, type LucideIcon, ShieldCheck, ShieldOff } from "lucide-react";
import { memo } from "react";
import { useTranslation } from "react-i18next";
import { showSettings } from "../app/place";
import { Button } from "../controls/Button";
import { type Choice, ChoiceItem } from "../controls/ChoiceItem";
import { popupAnchor } from "../controls/popup";
import type { Session, SetupChange, Trust } from "../generated/protocol";
import { EFFORTS, MODES, TRUST_LEVELS } from "../settings/choices";
import { useSettings } from "../settings/store";
import { useTrustLevels } from "../trust/levels";

type Props = { setup: Session | SetupChange; onChange: (change: SetupChange) => void };

export default memo(function SetupPickers({ setup, onChange }: Props) {
  const { t } = useTranslation();
  const { settings, models } = useSettings();
  const { about, noSandbox } = useTrustLevels();
  const mode = setup.mode ?? "build";
  const unset = (level: Trust) => level === "reviewed" && !settings?.reviewer;
  const trust = setup.trust ?? settings?.default_trust ?? "workspace_auto";
  const model = setup.model ?? (models.find((saved) => saved.default) ?? models[0])?.name;
  const effort = setup.effort ?? "default";
  return (
    <>
      <Picker
        name="mode"
        icon={mode === "plan" ? ClipboardList : Hammer}
        value={mode}
        options={MODES.map((value) => ({ value, label: t(`mode.${value}.name`), about: t(`mode.${value}.about`) }))}
        onChange={(value) => onChange({ mode: value })}
      />
      <Picker
        name="trust"
        icon={trust === "full" ? ShieldOff : ShieldCheck}
        value={trust}
        options={TRUST_LEVELS.map((value) => ({
          value,
          label: t(`trust.${value}.name`),
          about: unset(value) ? t("trust.reviewed.unset") : about(value),
        }))}
        note={noSandbox && `${t("sandbox.missing")} ${noSandbox.message}`}
        onChange={(value) => (unset(value) ? showSettings("reviewer") : onChange({ trust: value }))}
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
          options={models.map((saved) => ({ value: saved.name, label: saved.name, about: saved.model }))}
          onChange={(value) => onChange({ model: value })}
        />
      )}
      <Picker
        name="effort"
        icon={Brain}
        value={effort}
        options={EFFORTS.map((value) => ({ value, label: t(`effort.${value}`) }))}
        onChange={(value) => onChange({ effort: value })}
      />
    </>
  );
});

type PickerProps<T> = {
  name: "mode" | "trust" | "model" | "effort";
  icon: LucideIcon;
  value: T;
  options: Choice<T>[];
  note?: string | null;

  onChange: (value: T) => void;
};

function Picker<T extends string>({ name, icon: Icon, value, options, note, onChange }: PickerProps<T>) {
  const { t } = useTranslation();
  const chosen = options.find((option) => option.value === value)?.label ?? value;
  const title = t(`composer.${name}`);
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className={`picker picker-${name}`} title={title} aria-label={`${title}: ${chosen}`}>
        <Icon />
        <span className="clip">{chosen}</span>
        <ChevronDown />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Positioner {...popupAnchor(title)} side="top" align="start" sideOffset={6}>
          <Menu.Popup className="popup">
            <Menu.RadioGroup value={value} onValueChange={onChange}>
              <Menu.GroupLabel className="popup-title">{title}</Menu.GroupLabel>
              {note && <p className="popup-note">{note}</p>}
              {options.map((option) => (
                <ChoiceItem key={option.value} {...option} />
              ))}
            </Menu.RadioGroup>
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}
