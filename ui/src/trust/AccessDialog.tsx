// A session's further folders and its own rules.
import { FolderPlus } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { Modal } from "../controls/Modal";
import type { Rule, Session, SetupChange } from "../generated/protocol";
import { call, pickFolder } from "../host";
import { useAction } from "../host/requests";
import { FolderPrompt } from "../workspaces/FolderPrompt";
import { Grant, RuleForm, RuleList } from "./Rules";

export function AccessDialog({ session }: { session: Session }) {
  const { t } = useTranslation();
  const [{ folders, rules }, setShown] = useState(session);
  const [undo, setUndo] = useState<{ name: string; change: Change } | null>(null);
  const { run, error } = useAction();
  // Each list is replaced whole, so a change starts from what the host has now.
  const configure = async (change: Change) => {
    const setup = change(await call("sessions.get", { session: session.id }));
    setShown(await call("sessions.configure", { session: session.id, setup }));
    setUndo(null);
  };
  const remove = (name: string, change: (present: boolean) => Change) =>
    run(() => configure(change(false)).then(() => setUndo({ name, change: change(true) })));
  const addFolder = async () => {
    const path = await pickFolder(t("access.addFolder"));
    if (path !== null) await configure(withFolder(path)(true));
  };
  return (
    <Modal className="access-dialog" title={t("access.title")}>
      <div className="modal-scroll">
        <h3>{t("access.folders")}</h3>
        <p className="hint">{t("access.aboutFolders")}</p>
        <ul className="grants">
          {folders.map((path) => (
            <li key={path} className="further-folder">
              <Grant name={path} onRemove={() => remove(path, withFolder(path))} />
            </li>
          ))}
        </ul>
        <div>
          <Button className="add-folder" onClick={() => run(addFolder)}>
            <FolderPlus />
            {t("access.addFolder")}
          </Button>
        </div>
        <h3>{t("rules.title")}</h3>
        <p className="hint">{t("access.aboutRules")}</p>
        <RuleList rules={rules} onRemove={(rule) => remove(rule.pattern, withRule(rule))} />
        <RuleForm onAdd={(rule) => configure(withRule(rule)(true))} />
      </div>
      {error && <ErrorNotice error={error} inForm />}
      {undo && (
        <div className="line" role="status">
          <span className="clip">{t("rules.removed", { name: undo.name })}</span>
          <Button tone="link" className="undo" onClick={() => run(() => configure(undo.change))}>
            {t("common.undo")}
          </Button>
        </div>
      )}
      <FolderPrompt />
    </Modal>
  );
}

type Change = (session: Session) => SetupChange;

function withFolder(path: string): (present: boolean) => Change {
  return (present) => (session) => ({
    folders: session.folders.filter((other) => other !== path).concat(present ? path : []),
  });
}

function withRule(rule: Rule): (present: boolean) => Change {
  const differs = (other: Rule) => other.kind !== rule.kind || other.pattern !== rule.pattern;
  return (present) => (session) => ({ rules: session.rules.filter(differs).concat(present ? rule : []) });
}
