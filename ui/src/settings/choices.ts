// The order in which choices are offered, wherever they appear.
import type { EffortChoice, Trust } from "../generated/protocol";

export const TRUST_LEVELS: Trust[] = ["read_only", "ask", "workspace_auto", "full"];
export const EFFORTS: EffortChoice[] = ["default", "off", "low", "medium", "high"];
