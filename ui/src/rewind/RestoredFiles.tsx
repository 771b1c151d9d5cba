// The files that a rewind would restore, each with its diff and the choice to leave it out.
import { ChevronDown, ChevronRight } from "lucide-react";
import { useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { FileLines } from "../code/FileDiffs";
import { revealHidden } from "../code/reveal";
import { Button } from "../controls/Button";
import { useUnfolded } from "../controls/Fold";
import type { RestoredFile } from "../generated/protocol";
import { type FileGroup, groupByCommands } from "./preview";

const PAGE = 50;
/** With more files than this, the diffs start folded. */
const OPEN_FILES = 3;

type Choice = { leftOut: ReadonlySet<string>; onChange: (leftOut: ReadonlySet<string>) => void };

export function RestoredFiles({ files, ...choice }: Choice & { files: RestoredFile[] }) {
  const groups = useMemo(() => groupByCommands(files), [files]);
  return groups.map((group) => (
    <Group key={JSON.stringify(group.commands)} group={group} open={files.length <= OPEN_FILES} {...choice} />
  ));
}

function Group({ group: { commands, files }, open, ...choice }: Choice & { group: FileGroup; open: boolean }) {
  const { t } = useTranslation();
  const [limit, setLimit] = useState(PAGE);
  const title = t(commands.length > 0 ? "rewind.duringCommand" : "rewind.byTools");
  return (
    <section className="restored-group">
      <header>
        <Include files={files} label={title} {...choice} />
        <div className="grow">
          {title}
          {[...new Set(commands)].map((command) => (
            <pre key={command} className="clip" title={command}>
              {revealHidden(command)}
            </pre>
          ))}
        </div>
      </header>
      {files.slice(0, limit).map((file) => (
        <File key={file.path} file={file} openByDefault={open} {...choice} />
      ))}
      {files.length > limit && (
        <Button tone="link" onClick={() => setLimit(limit * 4)}>
          {t("diff.moreFiles", { n: files.length - limit })}
        </Button>
      )}
    </section>
  );
}

function File({ file, openByDefault, ...choice }: Choice & { file: RestoredFile; openByDefault: boolean }) {
  const { t } = useTranslation();
  const { path, change, conflict, diff } = file;
  const [open, toggle] = useUnfolded(path, openByDefault);
  return (
    <div className="diff restored" data-path={path} data-change={change} data-conflict={conflict}>
      <div className="restored-head">
        <Include files={[file]} label={t("rewind.include", { path })} {...choice} />
        <button type="button" className="diff-head" aria-expanded={open} onClick={toggle}>
          <code className="diff-path grow">{revealHidden(path)}</code>
          {conflict && <small className="attention">{t("rewind.conflict")}</small>}
          <small>{t(`rewind.changes.${choice.leftOut.has(path) ? "none" : change}`)}</small>
          {diff && <small className="good">+{diff.added}</small>}
          {diff && <small className="bad">−{diff.removed}</small>}
          {open ? <ChevronDown /> : <ChevronRight />}
        </button>
      </div>
      {open && (diff ? <FileLines file={diff} /> : <p className="diff-foot">{t("rewind.noDiff")}</p>)}
    </div>
  );
}

function Include({ files, label, leftOut, onChange }: Choice & { files: RestoredFile[]; label: string }) {
  const included = files.filter(({ path }) => !leftOut.has(path)).length;
  const all = included === files.length;
  const toggle = () => {
    const next = new Set(leftOut);
    for (const { path } of files) next[all ? "add" : "delete"](path);
    onChange(next);
  };
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={all}
      ref={(box) => {
        if (box) box.indeterminate = included > 0 && !all;
      }}
      onChange={toggle}
    />
  );
}
