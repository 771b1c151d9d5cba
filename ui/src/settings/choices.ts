// The order in which choices are offered, wherever they appear.
import type { EffortChoice, Language, Mode, Theme, Trust } from "../generated/protocol";

export const MODES: Mode[] = ["build", "plan"];
export const TRUST_LEVELS: Trust[] = ["read_only", "ask", "workspace_auto", "reviewed", "full"];
export const EFFORTS: EffortChoice[] = ["default", "off", "low", "medium", "high"];
export const THEMES: Theme[] = ["system", "light", "dark"];
export const LANGUAGES: Language[] = ["system", "en", "zh-CN"];
