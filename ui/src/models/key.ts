// A key as a form holds it.
import type { KeyInput, KeySource } from "../generated/protocol";

export type KeyFields = {
  mode: "secret" | "env" | "none";
  secret: string;
  variable: string;
  /** The keychain has a key that stays in use unless another is typed. */
  stored: boolean;
};

export const BLANK_KEY: KeyFields = { mode: "secret", secret: "", variable: "", stored: false };

export function keyFields(source: KeySource): KeyFields {
  if (source === "none") return { ...BLANK_KEY, mode: "none" };
  return "env" in source ? { ...BLANK_KEY, mode: "env", variable: source.env } : { ...BLANK_KEY, stored: true };
}

/** Null when a key is called for and has not been given. */
export function keyInput({ mode, secret, variable, stored }: KeyFields): KeyInput | null {
  if (mode === "none") return "none";
  if (mode === "env") return variable.trim() ? { env: variable.trim() } : null;
  if (secret.trim()) return { secret: secret.trim() };
  return stored ? "keep" : null;
}
