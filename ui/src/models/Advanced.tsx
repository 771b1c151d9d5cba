// The optional settings of a profile.
import { useTranslation } from "react-i18next";
import { Checkbox, Field, SelectField, TextField, VERBATIM } from "../controls/Field";
import { EFFORTS } from "../settings/choices";
import { type Fields, PRICES } from "./fields";

export const ADVANCED_TEXT: (keyof Fields)[] = ["temperature", "headers", "body", ...PRICES];

type Props = {
  fields: Fields;
  problem: (name: keyof Fields) => string | undefined;
  onChange: (change: Partial<Fields>) => void;
};

export function Advanced({ fields, problem, onChange }: Props) {
  const { t } = useTranslation();
  const number = (name: "temperature" | (typeof PRICES)[number]) => (
    <TextField
      key={name}
      name={name}
      inputMode="decimal"
      label={t(`advanced.${name}`)}
      value={fields[name]}
      problem={problem(name)}
      onChange={(value) => onChange({ [name]: value })}
    />
  );
  return (
    <div className="form">
      <div className="field-row">
        <SelectField
          name="effort"
          label={t("composer.effort")}
          value={fields.effort}
          options={EFFORTS}
          describe={(effort) => t(`effort.${effort}`)}
          onChange={(effort) => onChange({ effort })}
        />
        {number("temperature")}
      </div>
      <div className="field-row">
        <SelectField
          name="tool_calls"
          label={t("advanced.toolCalls")}
          value={fields.tool_calls}
          options={["native", "json"]}
          describe={(mode) => t(`advanced.${mode}`)}
          onChange={(tool_calls) => onChange({ tool_calls })}
        />
        <SelectField
          name="edit_format"
          label={t("advanced.editFormat")}
          value={fields.edit_format}
          options={["replace", "patch"]}
          describe={(format) => t(`advanced.${format}`)}
          onChange={(edit_format) => onChange({ edit_format })}
        />
      </div>
      <Checkbox
        name="vision"
        label={t("advanced.vision")}
        checked={fields.vision}
        onChange={(vision) => onChange({ vision })}
      />
      {(["headers", "body"] as const).map((name) => (
        <Field key={name} label={t(`advanced.${name}`)} hint={t(`advanced.${name}Hint`)} problem={problem(name)}>
          {(control) => (
            <textarea
              name={name}
              className="input code"
              rows={2}
              value={fields[name]}
              onChange={(event) => onChange({ [name]: event.target.value })}
              {...VERBATIM}
              {...control}
            />
          )}
        </Field>
      ))}
      <div>
        <div className="field-row">{PRICES.map(number)}</div>
        <p className="hint">{t("advanced.priceHint")}</p>
      </div>
    </div>
  );
}
