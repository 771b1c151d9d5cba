// What a test of a model proved.
import { Circle, CircleCheck, CircleX } from "lucide-react";
import { useTranslation } from "react-i18next";
import { ErrorNotice } from "../controls/ErrorNotice";
import { Spinner } from "../controls/Loading";
import type { Ability, ModelTest, ToolCalls } from "../generated/protocol";
import { duration } from "../i18n/format";

const ABILITIES: Ability[] = ["answers", "streams", "calls_tools"];
const ICONS = { proven: CircleCheck, failed: CircleX, untested: Circle, testing: Spinner };

export function TestResult({ test, testing, toolCalls }: { test?: ModelTest; testing: boolean; toolCalls: ToolCalls }) {
  const { t } = useTranslation();
  const failed = test?.error && ABILITIES.find((ability) => !test.proven.includes(ability));
  const measures: Record<Ability, string> = {
    answers: test?.first_output_ms == null ? "" : duration(test.first_output_ms),
    streams: test?.tokens_per_second == null ? "" : t("test.rate", { n: Math.round(test.tokens_per_second) }),
    calls_tools: t(`test.${toolCalls}`),
  };
  return (
    <>
      <ul className="model-test" aria-label={t("test.label")} aria-live="polite" aria-busy={testing}>
        {ABILITIES.map((ability) => {
          const proven = test?.proven.includes(ability);
          const state = testing ? "testing" : proven ? "proven" : ability === failed ? "failed" : "untested";
          const Icon = ICONS[state];
          return (
            <li key={ability} data-ability={ability} data-state={state}>
              <Icon />
              <span className="grow">{t(`test.${ability}`)}</span>
              <small>{(state === "proven" && measures[ability]) || t(`test.${state}`)}</small>
            </li>
          );
        })}
      </ul>
      {!testing && test?.error && <ErrorNotice error={test.error} inForm />}
    </>
  );
}
