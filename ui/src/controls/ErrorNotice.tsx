// An error as people see it: a headline, the host's own words, and the next step.
import { CircleAlert } from "lucide-react";
import { useTranslation } from "react-i18next";
import { type SettingsPage, showSettings } from "../app/place";
import type { ErrorCode, TillerError } from "../generated/protocol";
import { Button } from "./Button";

const FIXED_IN: Partial<Record<ErrorCode, SettingsPage>> = {
  no_model: "models",
  unknown_model: "models",
  key_missing: "models",
  key_refused: "models",
  keychain_unavailable: "models",
  model_unreachable: "models",
  model_not_found: "models",
  model_unintelligible: "models",
  step_limit: "general",
  no_reviewer: "reviewer",
  reviewer_failed: "reviewer",
  sandbox_unavailable: "trust",
};

/** `inForm` leaves out the way to Settings, for an error that is fixed where it is shown. */
export function ErrorNotice({
  error,
  onRetry,
  inForm,
}: {
  error: TillerError;
  onRetry?: () => void;
  inForm?: boolean;
}) {
  const { t } = useTranslation();
  const page = inForm ? undefined : FIXED_IN[error.code];
  return (
    <div className="error-notice" role="alert" data-code={error.code}>
      <CircleAlert />
      <div className="grow">
        <strong>{t(`errors.${error.code}.headline`)}</strong>
        <p className="error-detail" title={error.hint}>
          {error.message}
        </p>
        <p>{t(`errors.${error.code}.next`)}</p>
      </div>
      {page && (
        <Button onClick={() => showSettings(page)}>
          {t(error.code === "no_model" ? "models.connect" : "settings.open")}
        </Button>
      )}
      {onRetry && <Button onClick={() => onRetry()}>{t("common.retry")}</Button>}
    </div>
  );
}
