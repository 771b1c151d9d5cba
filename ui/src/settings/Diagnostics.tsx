// What Tiller makes of a workspace: the facts that it tells the model at the start of a session.
import { Fragment, useState } from "react";
import { useTranslation } from "react-i18next";
import { usePlace } from "../app/place";
import { ErrorNotice } from "../controls/ErrorNotice";
import { SelectField } from "../controls/Field";
import { Loading } from "../controls/Loading";
import type { Project } from "../generated/protocol";
import { useReply } from "../host/requests";
import { useWorkspaces } from "../workspaces/store";

const FACTS: (keyof Project)[] = ["languages", "manifests", "entry_points", "build_commands", "test_commands"];

export function Diagnostics() {
  const { t } = useTranslation();
  const workspaces = useWorkspaces((state) => state.workspaces);
  const [path, setPath] = useState(usePlace.getState().place?.workspace);
  if (path === undefined) return <p className="hint">{t("diagnostics.noWorkspace")}</p>;
  return (
    <>
      <SelectField
        name="workspace"
        label={t("diagnostics.workspace")}
        hint={t("diagnostics.about")}
        value={path}
        options={workspaces.map((workspace) => workspace.path)}
        describe={String}
        onChange={setPath}
      />
      <Analysis key={path} path={path} />
    </>
  );
}

function Analysis({ path }: { path: string }) {
  const { t } = useTranslation();
  const { reply, error, reload } = useReply("workspaces.analyze", { path });
  if (error) return <ErrorNotice error={error} onRetry={reload} />;
  if (!reply) return <Loading />;
  return (
    <dl className="card facts analysis">
      {FACTS.map((fact) => (
        <Fragment key={fact}>
          <dt>{t(`diagnostics.${fact}`)}</dt>
          <dd className={reply[fact].length > 0 ? "code" : "hint"} data-fact={fact}>
            {reply[fact].join("\n") || t("diagnostics.nothing")}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
