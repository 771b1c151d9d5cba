// Settings that take effect as soon as they are changed.

import { useState } from "react";
import { useTranslation } from "react-i18next";
import { attempt } from "../app/notice";
import { ErrorNotice } from "../controls/ErrorNotice";
import { SelectField, TextField } from "../controls/Field";
import { submits } from "../controls/keys";
import type { Settings } from "../generated/protocol";
import { useAction } from "../host/requests";
import { LANGUAGES, THEMES } from "./choices";
import { setSetting } from "./store";
import { TEXT_SIZES, useTextSize } from "./textSize";

export function General({ settings }: { settings: Settings }) {
  const { t } = useTranslation();
  const { size } = useTextSize();
  const choice = <Key extends "theme" | "language">(name: Key) => ({
    name,
    label: t(`general.${name}`),
    value: settings[name],
    onChange: (value: string) => attempt(() => setSetting(name, value)),
  });
  return (
    <>
      <div className="field-row">
        <SelectField {...choice("theme")} options={THEMES} describe={(theme) => t(`general.${theme}`)} />
        <SelectField {...choice("language")} options={LANGUAGES} describe={(language) => t(`general.${language}`)} />
        <SelectField
          name="text_size"
          label={t("general.textSize")}
          value={size}
          options={TEXT_SIZES}
          describe={(option) => t(`general.sizes.${option}`)}
          onChange={(chosen) => useTextSize.setState({ size: chosen })}
        />
      </div>
      <TypedSetting name="editor" saved={settings.editor ?? ""} />
      <TypedSetting name="max_steps" saved={settings.max_steps} />
      <TypedSetting name="model_idle_timeout_seconds" saved={settings.model_idle_timeout_seconds} />
      <TypedSetting name="checkpoint_megabytes" saved={settings.checkpoint_megabytes} />
    </>
  );
}

function TypedSetting({
  name,
  saved,
}: {
  name: "editor" | "max_steps" | "model_idle_timeout_seconds" | "checkpoint_megabytes";
  saved: number | string;
}) {
  const { t } = useTranslation();
  const [typed, setTyped] = useState<string | null>(null);
  const { run, error } = useAction();
  const commit = () => typed !== null && run(() => setSetting(name, typed.trim() || null).then(() => setTyped(null)));
  return (
    <>
      <TextField
        name={name}
        inputMode={typeof saved === "number" ? "numeric" : "text"}
        label={t(`general.${name}`)}
        hint={t(`general.${name}_hint`)}
        value={typed ?? String(saved)}
        onChange={setTyped}
        onBlur={commit}
        onKeyDown={(event) => submits(event.nativeEvent) && commit()}
      />
      {error && <ErrorNotice error={error} inForm />}
    </>
  );
}
