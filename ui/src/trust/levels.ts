// What each trust level means on this computer, which depends on whether commands can be sandboxed.
import { useTranslation } from "react-i18next";
import type { Trust } from "../generated/protocol";
import { useReply } from "../host/requests";

export function useTrustLevels() {
  const { t } = useTranslation();
  const { reply, error } = useReply("sandbox.status", {});
  const noSandbox = error ?? reply?.unavailable ?? null;
  // No sandbox is promised until the host has said that there is one.
  const sandboxed = reply?.unavailable === null;
  const about = (trust: Trust) =>
    sandboxed && (trust === "ask" || trust === "workspace_auto")
      ? t(`trust.${trust}.sandboxed`)
      : t(`trust.${trust}.about`);
  return { about, sandboxed, noSandbox };
}
