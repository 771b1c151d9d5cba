// Chooses the service behind the web_search tool, and says where queries go.
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { SelectField, TextField } from "../controls/Field";
import type { WebSearch as Saved, SearchService } from "../generated/protocol";
import { call } from "../host";
import { useAction } from "../host/requests";
import { KeyField } from "../models/KeyField";
import { BLANK_KEY, type KeyFields, keyFields, keyInput } from "../models/key";
import { loadSettings } from "./store";

type Choice = SearchService | "off";
type Fields = { service: Choice; url: string; key: KeyFields };

const OWN_HOSTS: Partial<Record<Choice, string>> = { brave: "api.search.brave.com", exa: "mcp.exa.ai" };

/** A key and an address belong to their service, so choosing another starts afresh. */
function fieldsFor(service: Choice, saved: Saved | null): Fields {
  if (saved?.service === service) return { service, url: saved.url ?? "", key: keyFields(saved.key) };
  return { service, url: "", key: service === "brave" ? BLANK_KEY : keyFields("none") };
}

export function WebSearch({ saved }: { saved: Saved | null }) {
  const { t } = useTranslation();
  const [edited, setEdited] = useState<Fields | null>(null);
  const [stage, setStage] = useState<"editing" | "checked" | "saved">("editing");
  const { run, busy, error } = useAction();
  const fields = edited ?? fieldsFor(saved?.service ?? "off", saved);
  const { service } = fields;
  const url = fields.url.trim();
  const key = keyInput(fields.key);
  const host = url || OWN_HOSTS[service];
  const edit = (change: Partial<Fields>) => {
    setEdited({ ...fields, ...change });
    setStage("editing");
  };
  const save = () => {
    setStage("checked");
    if (key === null || (service !== "off" && !host)) return;
    void run(async () => {
      await call("settings.set_web_search", { service: service === "off" ? null : service, url: url || null, key });
      await loadSettings();
      setEdited(null);
      setStage("saved");
    });
  };
  return (
    <>
      <SelectField<Choice>
        name="service"
        label={t("search.service")}
        hint={service === "off" ? t("search.aboutOff") : host ? t("search.goesTo", { host }) : t("search.goesToYours")}
        value={service}
        options={["off", "searxng", "brave", "exa"]}
        describe={(choice) => t(`search.${choice}`)}
        onChange={(choice) => edit(fieldsFor(choice, saved))}
      />
      {service !== "off" && (
        <>
          <TextField
            name="url"
            className="code"
            label={t("form.base_url")}
            hint={t(service === "searxng" ? "search.instanceHint" : "search.addressHint")}
            problem={stage === "checked" && !host ? t("problems.required") : undefined}
            value={fields.url}
            onChange={(typed) => edit({ url: typed })}
          />
          <KeyField
            value={fields.key}
            problem={stage === "checked" && key === null ? t("problems.key") : undefined}
            onChange={(typed) => edit({ key: typed })}
          />
        </>
      )}
      {error && <ErrorNotice error={error} inForm />}
      <div className="actions">
        <Button tone="primary" className="save" disabled={busy || edited === null} onClick={save}>
          {t("common.save")}
        </Button>
        <small role="status">{stage === "saved" && t("common.saved")}</small>
      </div>
    </>
  );
}
