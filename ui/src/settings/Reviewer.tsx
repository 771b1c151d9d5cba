// Chooses who is asked first under the "reviewed" trust level, and tries them out.
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { SelectField, TextField } from "../controls/Field";
import { Loading } from "../controls/Loading";
import type { Review, Reviewer as Saved, SetReviewer } from "../generated/protocol";
import { call } from "../host";
import { useAction } from "../host/requests";
import { duration } from "../i18n/format";
import { KeyField } from "../models/KeyField";
import { BLANK_KEY, type KeyFields, keyFields, keyInput } from "../models/key";
import { loadSettings, useSettings } from "./store";

type Fields = { kind: "none" | "model" | "jev"; model: string; url: string; key: KeyFields };

function fieldsOf(saved: Saved | null, firstModel: string): Fields {
  const blank: Fields = { kind: "none", model: firstModel, url: "", key: BLANK_KEY };
  if (!saved) return blank;
  if ("model" in saved) return { ...blank, kind: "model", model: saved.model };
  return { ...blank, kind: "jev", url: saved.jev.url, key: keyFields(saved.jev.key) };
}

/** Null while something is missing. */
function requestOf({ kind, model, url, key: typed }: Fields): SetReviewer | null {
  if (kind === "none") return "none";
  if (kind === "model") return model ? { model } : null;
  const key = keyInput(typed);
  return key && url.trim() ? { jev: { url: url.trim(), key } } : null;
}

export function Reviewer({ saved }: { saved: Saved | null }) {
  const { t } = useTranslation();
  const names = useSettings((state) => state.models).map(({ name }) => name);
  const [edited, setEdited] = useState<Fields | null>(null);
  const [result, setResult] = useState<Review | "saved" | null>(null);
  const { run, busy, error } = useAction();
  const fields = edited ?? fieldsOf(saved, names[0] ?? "");
  const request = requestOf(fields);
  const edit = (change: Partial<Fields>) => {
    setEdited({ ...fields, ...change });
    setResult(null);
  };
  const save = async (reviewer: SetReviewer) => {
    await call("reviewer.setup", reviewer).then(loadSettings);
    setEdited(null);
    setResult("saved");
  };
  const test = async () => {
    setResult(null);
    setResult(await call("reviewer.test", {}));
  };
  return (
    <>
      <SelectField<Fields["kind"]>
        name="reviewer"
        label={t("settings.reviewer")}
        hint={t("reviewer.about")}
        value={fields.kind}
        options={["none", "model", "jev"]}
        describe={(kind) => t(`reviewer.${kind}`)}
        onChange={(kind) => edit({ kind })}
      />
      {fields.kind === "model" && (
        <SelectField
          name="model"
          label={t("form.model")}
          problem={fields.model ? undefined : t("models.none")}
          value={fields.model}
          options={[...new Set([...names, fields.model])]}
          describe={String}
          onChange={(model) => edit({ model })}
        />
      )}
      {fields.kind === "jev" && (
        <>
          <TextField
            name="url"
            className="code"
            label={t("form.base_url")}
            hint={t("reviewer.addressHint")}
            value={fields.url}
            // A saved key belongs to the address that it was given for.
            onChange={(url) => edit({ url, key: { ...fields.key, stored: false } })}
          />
          <KeyField value={fields.key} onChange={(key) => edit({ key })} />
        </>
      )}
      {error && <ErrorNotice error={error} inForm />}
      <div className="actions">
        <Button
          tone="primary"
          className="save"
          disabled={busy || !edited || !request}
          onClick={() => request && run(() => save(request))}
        >
          {t(fields.kind === "none" ? "common.save" : "reviewer.save")}
        </Button>
        {saved && !edited && (
          <Button className="test" disabled={busy} onClick={() => run(test)}>
            {t("form.test")}
          </Button>
        )}
        {busy && <Loading label={t("test.testing")} />}
      </div>
      <p className="reviewer-result" role="status">
        {result === "saved"
          ? t("common.saved")
          : result && (
              <>
                <strong>{t(`reviewer.rulings.${result.ruling}`)}</strong> {result.reason}{" "}
                <small>{duration(result.duration_ms)}</small>
              </>
            )}
      </p>
    </>
  );
}
