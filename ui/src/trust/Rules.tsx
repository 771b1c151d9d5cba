// A list of rules, and the form that adds one.
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { revealInvisible } from "../code/reveal";
import { Button, IconButton } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { SelectField, TextField } from "../controls/Field";
import { submits } from "../controls/keys";
import type { Rule, RuleKind } from "../generated/protocol";
import { useAction } from "../host/requests";
import "./trust.css";

export function RuleList<R extends Rule>({ rules, onRemove }: { rules: R[]; onRemove: (rule: R) => void }) {
  const { t } = useTranslation();
  return (
    <ul className="grants">
      {rules.map((rule) => (
        <li key={`${rule.kind} ${rule.pattern}`} className="rule" data-kind={rule.kind}>
          <small className={rule.kind === "allow" ? "good" : "bad"}>{t(`rules.${rule.kind}`)}</small>
          <Grant name={rule.pattern} onRemove={() => onRemove(rule)} />
        </li>
      ))}
    </ul>
  );
}

export function Grant({ name, onRemove }: { name: string; onRemove: () => void }) {
  const { t } = useTranslation();
  return (
    <>
      <code className="grow">{revealInvisible(name)}</code>
      <IconButton className="remove" icon={X} label={t("rules.remove", { name })} onClick={onRemove} />
    </>
  );
}

/** `children` are further fields, after the rule's own. */
export function RuleForm({ onAdd, children }: { onAdd: (rule: Rule) => Promise<unknown>; children?: ReactNode }) {
  const { t } = useTranslation();
  const [kind, setKind] = useState<RuleKind>("allow");
  const [typed, setTyped] = useState("");
  const { run, busy, error } = useAction();
  const pattern = typed.trim();
  const add = () => pattern && run(() => onAdd({ kind, pattern }).then(() => setTyped("")));
  return (
    <div className="rule-form">
      <div className="field-row">
        <SelectField<RuleKind>
          name="kind"
          label={t("rules.kind")}
          value={kind}
          options={["allow", "deny"]}
          describe={(option) => t(`rules.${option}`)}
          onChange={setKind}
        />
        <TextField
          name="pattern"
          className="code"
          label={t("rules.pattern")}
          value={typed}
          onChange={setTyped}
          onKeyDown={(event) => submits(event.nativeEvent) && add()}
        />
        {children}
        <Button className="add-rule" disabled={busy || !pattern} onClick={add}>
          {t("rules.add")}
        </Button>
      </div>
      <p className="hint">{t("rules.examples")}</p>
      {error && <ErrorNotice error={error} inForm />}
    </div>
  );
}
