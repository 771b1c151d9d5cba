// The page that lists the keys.
import { useTranslation } from "react-i18next";

const GROUPS = {
  anywhere: ["palette", "search", "newSession"],
  session: ["find", "allow", "deny"],
  composer: ["send", "newLine", "sendNow", "slash", "recall"],
  changes: ["line", "comment", "hunk"],
} as const;

export function Shortcuts() {
  const { t } = useTranslation();
  return (Object.keys(GROUPS) as (keyof typeof GROUPS)[]).map((group) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the page has no control from which the keyboard could scroll it
    <section key={group} className="card shortcuts" tabIndex={0}>
      <h2>{t(`shortcuts.groups.${group}`)}</h2>
      <dl>
        {GROUPS[group].map((name) => (
          <div key={name}>
            <dt>{t(`shortcuts.${name}`)}</dt>
            <dd>
              <kbd>{t(`keys.${name}`)}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </section>
  ));
}
