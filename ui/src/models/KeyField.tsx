// Takes a key, the name of a variable that holds one, or no key.
import { useTranslation } from "react-i18next";
import { Button } from "../controls/Button";
import { Checkbox, Field, VERBATIM } from "../controls/Field";
import type { KeyFields } from "./key";

type Props = { value: KeyFields; problem?: string; onChange: (key: KeyFields) => void };

export function KeyField({ value, problem, onChange }: Props) {
  const { t } = useTranslation();
  const { mode } = value;
  const named = mode === "env";
  const placeholder = mode === "secret" && value.stored ? "stored" : mode;
  return (
    <Field
      label={t(named ? "key.variable" : "key.label")}
      problem={problem}
      hint={
        <>
          {t(named ? "key.aboutVariable" : "key.aboutKeychain")}{" "}
          <Button
            tone="link"
            className="key-mode"
            onClick={() => onChange({ ...value, mode: named ? "secret" : "env" })}
          >
            {t(named ? "key.useKey" : "key.useVariable")}
          </Button>
        </>
      }
    >
      {(control) => (
        <div className="input input-group">
          <input
            name={named ? "key_env" : "key"}
            type={named ? "text" : "password"}
            className={named ? "code" : undefined}
            disabled={mode === "none"}
            placeholder={t(`key.placeholder.${placeholder}`)}
            value={named ? value.variable : mode === "none" ? "" : value.secret}
            onChange={({ target }) => onChange({ ...value, [named ? "variable" : "secret"]: target.value })}
            {...VERBATIM}
            {...control}
          />
          <Checkbox
            name="no_key"
            label={t("key.none")}
            checked={mode === "none"}
            onChange={(none) => onChange({ ...value, mode: none ? "none" : "secret" })}
          />
        </div>
      )}
    </Field>
  );
}
