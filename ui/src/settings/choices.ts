// The order in which choices are offered, wherever they appear.
import type { EffortChoice, Mode, Trust } from "../generated/protocol";

export const MODES: Mode[] = ["build", "plan"];
export const TRUST_LEVELS: Trust[] = ["read_only", "ask", "workspace_auto", "reviewed", "full"];
export const EFFORTS: EffortChoice[] = ["default", "off", "low", "medium", "high"];
