// The saved model profiles.
import { Plus } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import type { SavedModel } from "../generated/protocol";
import { call } from "../host";
import { useAction, useReply } from "../host/requests";
import { ModelForm } from "../models/ModelForm";
import { TestResult } from "../models/TestResult";
import { useModelTest } from "../models/trial";
import { loadSettings, useSettings } from "./store";

export function Models() {
  const { t } = useTranslation();
  const models = useSettings((state) => state.models);
  const [form, setForm] = useState<{ editing?: SavedModel } | null>(models.length === 0 ? {} : null);
  const [filter, setFilter] = useState("");
  const { reply, error, reload } = useReply("models.list", { filter: filter.trim() || undefined }, models);

  if (form) {
    return (
      <>
        <h2>{form.editing ? t("models.editing", { name: form.editing.name }) : t("models.connect")}</h2>
        <ModelForm editing={form.editing} onDone={() => setForm(null)} />
      </>
    );
  }
  return (
    <>
      <div className="line-form">
        <input
          className="input"
          name="filter"
          aria-label={t("models.filter")}
          placeholder={t("models.filter")}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
        <Button tone="primary" className="add-model" onClick={() => setForm({})}>
          <Plus />
          {t("models.add")}
        </Button>
      </div>
      {error && <ErrorNotice error={error} onRetry={reload} inForm />}
      {reply?.length === 0 && <p className="hint">{t(models.length === 0 ? "models.none" : "models.noMatch")}</p>}
      {reply?.map((saved) => (
        <ModelCard key={saved.name} saved={saved} onEdit={() => setForm({ editing: saved })} />
      ))}
    </>
  );
}

function ModelCard({ saved, onEdit }: { saved: SavedModel; onEdit: () => void }) {
  const { t } = useTranslation();
  const { name, key, default: isDefault, from_environment, ...profile } = saved;
  const masked = useReply("models.show", { name }).reply?.masked_key;
  const { test, testing, runTest } = useModelTest({ profile, key: "keep", editing: name });
  const [removing, setRemoving] = useState(false);
  const action = useAction();
  const act = (method: "models.use" | "models.remove") => () =>
    action.run(() => call(method, { name }).then(loadSettings));
  const source = key === "none" ? t("key.none") : "env" in key ? `$${key.env}` : t("key.inKeychain");
  return (
    <section className="card model-card" aria-label={name}>
      <header>
        <h2 className="clip">{name}</h2>
        {isDefault && <span className="badge">{t("models.default")}</span>}
        <small className="push">{t(`protocols.${profile.protocol}`)}</small>
      </header>
      <dl className="facts">
        <dt>{t("form.model")}</dt>
        <dd className="code">{profile.model}</dd>
        <dt>{t("form.base_url")}</dt>
        <dd className="code">{profile.base_url}</dd>
        <dt>{t("key.label")}</dt>
        <dd className="masked-key">{[masked, source].filter(Boolean).join(" · ")}</dd>
      </dl>
      {from_environment && <p className="hint">{t("models.fromEnvironment")}</p>}
      {(test || testing) && <TestResult test={test} testing={testing} toolCalls={profile.tool_calls} />}
      {action.error && <ErrorNotice error={action.error} inForm />}
      {removing ? (
        <div className="actions">
          <span className="grow">{t("models.confirmRemove")}</span>
          <Button onClick={() => setRemoving(false)}>{t("common.cancel")}</Button>
          <Button className="confirm-remove bad" disabled={action.busy} onClick={act("models.remove")}>
            {t("common.remove")}
          </Button>
        </div>
      ) : (
        <div className="actions">
          <Button className="test" disabled={testing} onClick={runTest}>
            {t("form.test")}
          </Button>
          {!from_environment && (
            <>
              <Button className="edit" onClick={onEdit}>
                {t("common.edit")}
              </Button>
              {!isDefault && (
                <Button className="make-default" onClick={act("models.use")}>
                  {t("models.makeDefault")}
                </Button>
              )}
              <Button tone="quiet" className="remove push" onClick={() => setRemoving(true)}>
                {t("common.remove")}
              </Button>
            </>
          )}
        </div>
      )}
    </section>
  );
}
