// Sets up translation, with keys typed by the English catalogue.
import i18next from "i18next";
import { initReactI18next } from "react-i18next";
import { attempt } from "../app/notice";
import type { Language } from "../generated/protocol";
import { setTrayLabels } from "../host";
import { en } from "./en";
import { zhCN } from "./zh-CN";

declare module "i18next" {
  interface CustomTypeOptions {
    resources: { translation: typeof en };
  }
}

const systemLanguage = navigator.language.toLowerCase().startsWith("zh") ? "zh-CN" : "en";

void i18next.use(initReactI18next).init({
  resources: { en: { translation: en }, "zh-CN": { translation: zhCN } },
  lng: systemLanguage,
  fallbackLng: "en",
  initAsync: false,
  // React escapes what it draws.
  interpolation: { escapeValue: false },
});

export function setLanguage(choice: Language) {
  const language = choice === "system" ? systemLanguage : choice;
  document.documentElement.lang = language;
  void attempt(async () => {
    const t = await i18next.changeLanguage(language);
    await setTrayLabels({ show: t("tray.show"), quit: t("tray.quit"), no_workspaces: t("tray.noWorkspaces") });
  });
}
