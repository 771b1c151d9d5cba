// Amounts as people read them.
import { t } from "i18next";
import type { Exit, Usage } from "../generated/protocol";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const compact = new Intl.NumberFormat("en", { notation: "compact" });

export function age(ms: number): string {
  if (ms < MINUTE) return t("units.now");
  if (ms < HOUR) return t("units.minutesAgo", { n: Math.floor(ms / MINUTE) });
  if (ms < DAY) return t("units.hoursAgo", { n: Math.floor(ms / HOUR) });
  return t("units.daysAgo", { n: Math.floor(ms / DAY) });
}

export function duration(ms: number): string {
  if (ms < 100) return t("units.milliseconds", { n: ms });
  if (ms < MINUTE) return t("units.seconds", { n: (ms / 1000).toFixed(ms < 10_000 ? 1 : 0) });
  return t("units.minutes", { minutes: Math.floor(ms / MINUTE), seconds: Math.floor((ms % MINUTE) / 1000) });
}

export function tokens(count: number): string {
  return compact.format(count).replace("K", "k");
}

export function cost(dollars: number | null): string {
  if (dollars === null) return t("usage.costUnknown");
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.01 ? 4 : 2)}`;
}

/** In percent. */
export function cacheShare({ input, cached }: Usage): number {
  return input === 0 ? 0 : Math.floor((100 * cached) / input);
}

export function spending(spent: { usage: Usage; cost: number | null; duration_ms: number }): string {
  const { input, output } = spent.usage;
  return [
    duration(spent.duration_ms),
    t("usage.tokens", { input: tokens(input), output: tokens(output) }),
    t("usage.cached", { percent: cacheShare(spent.usage) }),
    cost(spent.cost),
  ].join(" · ");
}

export function succeeded(exit: Exit): boolean {
  return exit.type === "code" && exit.code === 0;
}

export function exitText(exit: Exit): string {
  if (succeeded(exit)) return t("exit.passed");
  if (exit.type === "code") return t("exit.code", { code: exit.code });
  if (exit.type === "signal") return t("exit.signal", { signal: exit.signal });
  return t(`exit.${exit.type}`);
}
