// The trust level of new sessions, the state of the sandbox, and the saved rules.
import { ShieldCheck } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { attempt, showNotice } from "../app/notice";
import { showSettings } from "../app/place";
import { ErrorNotice } from "../controls/ErrorNotice";
import { SelectField } from "../controls/Field";
import type { Rule, SavedRule, Settings, Trust } from "../generated/protocol";
import { call } from "../host";
import { useReply } from "../host/requests";
import { useTrustLevels } from "../trust/levels";
import { RuleForm, RuleList } from "../trust/Rules";
import { useWorkspaces } from "../workspaces/store";
import { TRUST_LEVELS } from "./choices";
import { setSetting } from "./store";

const EVERYWHERE = "";

export function TrustAndRules({ settings }: { settings: Settings }) {
  const { t } = useTranslation();
  const { about, sandboxed, noSandbox } = useTrustLevels();
  const choose = (trust: Trust) => {
    if (trust === "reviewed" && !settings.reviewer) showSettings("reviewer");
    else void attempt(() => setSetting("default_trust", trust));
  };
  return (
    <>
      <SelectField
        name="default_trust"
        label={t("general.default_trust")}
        hint={about(settings.default_trust)}
        value={settings.default_trust}
        options={TRUST_LEVELS}
        describe={(trust) => t(`trust.${trust}.name`)}
        onChange={choose}
      />
      {noSandbox && (
        <div className="card no-sandbox">
          <strong>{t("sandbox.missing")}</strong>
          <p>{noSandbox.message}</p>
          <p className="hint">{noSandbox.hint}</p>
        </div>
      )}
      {sandboxed && (
        <p className="line wrapping sandbox-ready">
          <ShieldCheck className="accent" />
          {t("sandbox.ready")}
        </p>
      )}
      <SavedRules revision={settings} />
    </>
  );
}

function SavedRules({ revision }: { revision: Settings }) {
  const { t } = useTranslation();
  const { reply: rules, error, reload } = useReply("rules.list", {}, revision);
  const workspaces = useWorkspaces((state) => state.workspaces);
  const [scope, setScope] = useState(workspaces[0]?.path ?? EVERYWHERE);
  const nameOf = (path: string) =>
    path === EVERYWHERE ? t("rules.everywhere") : (workspaces.find((listed) => listed.path === path)?.name ?? path);
  const scopeOf = (rule: SavedRule) => rule.workspace ?? EVERYWHERE;
  const add = (rule: Rule, workspace: string | null) => call("rules.add", { rule, workspace }).then(reload);
  const remove = ({ id, workspace, ...rule }: SavedRule) =>
    attempt(async () => {
      await call("rules.remove", { id });
      reload();
      const undo = () => void attempt(() => add(rule, workspace));
      showNotice({ text: t("rules.removed", { name: rule.pattern }), undo });
    });
  return (
    <>
      <div>
        <h2>{t("rules.title")}</h2>
        <p className="hint">{t("rules.about")}</p>
      </div>
      {error && <ErrorNotice error={error} onRetry={reload} inForm />}
      {rules?.length === 0 && <p className="hint">{t("rules.none")}</p>}
      {[...new Set(rules?.map(scopeOf))].sort().map((path) => (
        <section key={path} className="rule-group" data-workspace={path}>
          <h3 title={path}>{nameOf(path)}</h3>
          <RuleList rules={rules?.filter((rule) => scopeOf(rule) === path) ?? []} onRemove={remove} />
        </section>
      ))}
      <RuleForm onAdd={(rule) => add(rule, scope === EVERYWHERE ? null : scope)}>
        <SelectField
          name="workspace"
          label={t("rules.where")}
          value={scope}
          options={[...workspaces.map(({ path }) => path), EVERYWHERE]}
          describe={nameOf}
          onChange={setScope}
        />
      </RuleForm>
    </>
  );
}
