// The form that connects a model: on first run, and to add or edit one in Settings.
import { type FocusEvent, useEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { SelectField, TextField } from "../controls/Field";
import { Fold } from "../controls/Fold";
import type { OfferedModel, Preset, Protocol, SavedModel } from "../generated/protocol";
import { call } from "../host";
import { useAction, useReply } from "../host/requests";
import { loadSettings, useSettings } from "../settings/store";
import { ADVANCED_TEXT, Advanced } from "./Advanced";
import { useDiscovery } from "./discovery";
import { deriveName, type Fields, fieldsOf, readFields, withPreset, withSuggestions } from "./fields";
import { KeyField } from "./KeyField";
import { ModelField } from "./ModelField";
import { TestResult } from "./TestResult";
import { useModelTest } from "./trial";
import "./models.css";

const PROTOCOLS: Protocol[] = [
  "openai_chat_completions",
  "openai_responses",
  "anthropic_messages",
  "gemini_generate_content",
  "ollama_native_chat",
];

type Props = { editing?: SavedModel; firstRun?: boolean; onDone: () => void };

export function ModelForm({ editing, firstRun = false, onDone }: Props) {
  const { t } = useTranslation();
  const [fields, setFields] = useState(() => fieldsOf(editing));
  const [checked, setChecked] = useState(false);
  const change = (changed: Partial<Fields>) => setFields((current) => ({ ...current, ...changed }));
  const { draft, problems } = readFields(fields, editing?.name ?? null);
  const problem = (name: keyof Fields) => (checked && problems[name] ? t(`problems.${problems[name]}`) : undefined);
  const text = (name: "name" | "base_url" | "context_window" | "max_output") => ({
    name,
    label: t(`form.${name}`),
    value: fields[name],
    problem: problem(name),
    onChange: (value: string) => change({ [name]: value }),
  });

  const [discovery, discover] = useDiscovery(draft, !problems.base_url && !problems.key);
  const offer = discovery.offers?.find(({ id }) => id === draft.profile.model);
  const suggested = useRef<OfferedModel>(undefined);
  const unchanged = draft.profile.model === editing?.model;
  useEffect(() => {
    // A saved profile's limits are the user's own until the model changes.
    const before = suggested.current;
    suggested.current = offer;
    if (!unchanged && offer !== before) setFields((current) => withSuggestions(current, offer, before));
  }, [offer, unchanged]);
  // Leaving the address does not prove that it is finished, so only a request without a key is made then.
  const onAddressLeft = ({ target }: FocusEvent) =>
    draft.key === "none" && document.activeElement !== target && discover();

  const models = useSettings((state) => state.models);
  const others = models.map(({ name }) => name).filter((name) => name !== editing?.name);
  const derivedName = deriveName(draft.profile.model, others);
  const { test, testing, runTest } = useModelTest(draft);
  const action = useAction();
  const ifValid = (step: () => Promise<unknown>) => () => {
    setChecked(true);
    if (Object.keys(problems).length === 0) void action.run(step);
  };
  const save = async () => {
    // The form has run the test itself, to show its rows.
    await call("models.save", {
      name: fields.name.trim() || derivedName,
      draft,
      make_default: firstRun,
      verify: false,
    });
    await loadSettings();
    onDone();
  };
  const saveIfProven = async () => {
    if (!(test && !test.error ? test : await runTest()).error) await save();
  };

  return (
    <section className="form model-form card" aria-label={t("models.connect")}>
      <Presets fields={fields} onPick={(preset) => setFields(withPreset(fields, preset))} />
      {!firstRun && <TextField {...text("name")} placeholder={derivedName} />}
      <SelectField
        name="protocol"
        label={t("form.protocol")}
        value={fields.protocol}
        options={PROTOCOLS}
        describe={(protocol) => t(`protocols.${protocol}`)}
        onChange={(protocol) => change({ protocol })}
      />
      <TextField {...text("base_url")} className="code" placeholder={t("form.addressExample")} onBlur={onAddressLeft} />
      <KeyField value={fields.key} problem={problem("key")} onChange={(key) => change({ key })} />
      <ModelField
        value={fields.model}
        problem={problem("model")}
        discovery={discovery}
        onChange={(model) => change({ model })}
        onOpen={discover}
      />
      <div className="field-row">
        <TextField {...text("context_window")} inputMode="numeric" placeholder={t("form.automatic")} />
        <TextField {...text("max_output")} inputMode="numeric" placeholder={t("form.automatic")} />
      </div>
      {!firstRun && (
        <Fold
          id="advanced"
          className="advanced"
          summary={
            <>
              {t("advanced.title")}
              {ADVANCED_TEXT.some(problem) && <small className="bad">{t("advanced.hasProblem")}</small>}
            </>
          }
        >
          <Advanced fields={fields} problem={problem} onChange={change} />
        </Fold>
      )}
      <TestResult test={test} testing={testing} toolCalls={fields.tool_calls} />
      {action.error && <ErrorNotice error={action.error} inForm />}
      <div className="actions">
        <Button tone="quiet" className="skip" onClick={onDone}>
          {t(firstRun ? "form.skip" : "common.cancel")}
        </Button>
        <span className="grow" />
        {test?.error && (
          <Button className="save-anyway" disabled={action.busy} onClick={ifValid(save)}>
            {t("form.saveAnyway")}
          </Button>
        )}
        <Button className="test" disabled={action.busy} onClick={ifValid(runTest)}>
          {t(test ? "form.testAgain" : "form.test")}
        </Button>
        <Button tone="primary" className="save" disabled={action.busy} onClick={ifValid(saveIfProven)}>
          {t(firstRun ? "form.saveAndContinue" : "common.save")}
        </Button>
      </div>
    </section>
  );
}

function Presets({ fields, onPick }: { fields: Fields; onPick: (preset: Preset) => void }) {
  const { t } = useTranslation();
  const { reply, error, reload } = useReply("models.presets", {});
  if (error) return <ErrorNotice error={error} onRetry={reload} inForm />;
  return (
    <div className="presets">
      <small>{t("form.fillIn")}</small>
      {reply?.map((preset) => (
        <button
          key={preset.name}
          type="button"
          className="preset"
          aria-pressed={preset.base_url === fields.base_url && preset.protocol === fields.protocol}
          onClick={() => onPick(preset)}
        >
          {preset.name}
        </button>
      ))}
    </div>
  );
}
