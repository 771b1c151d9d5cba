// The files that a call or a rewind changed.
import { useTranslation } from "react-i18next";
import { revealHidden } from "../code/reveal";
import type { Checkpoint } from "../generated/protocol";

export function ChangedFiles({ checkpoint: { files, file_count } }: { checkpoint: Checkpoint }) {
  const { t } = useTranslation();
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <ul className="changed-files" tabIndex={0}>
      {files.map(({ path, change }) => (
        <li key={path} data-change={change}>
          <code>{revealHidden(path)}</code> <small>{t(`diff.${change}`)}</small>
        </li>
      ))}
      {file_count > files.length && <li className="hint">{t("diff.moreFiles", { n: file_count - files.length })}</li>}
    </ul>
  );
}
