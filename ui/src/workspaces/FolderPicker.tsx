// Chooses a folder on the host's machine, by walking to it or typing its path.
import { ArrowUp, Folder } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { Checkbox, VERBATIM } from "../controls/Field";
import { submits } from "../controls/keys";
import { Loading } from "../controls/Loading";
import { Modal } from "../controls/Modal";
import type { FolderListing } from "../generated/protocol";
import { call } from "../host";
import { useAction } from "../host/requests";
import type { FolderRequest } from "./folderRequest";

export default function FolderPicker({ title, answer }: FolderRequest) {
  const { t } = useTranslation();
  const [listing, setListing] = useState<FolderListing | null>(null);
  const [typed, setTyped] = useState<string | null>(null);
  const [withHidden, setWithHidden] = useState(false);
  const { run, busy, error } = useAction();
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => void run(async () => setListing(await call("workspaces.browse", { path: null }))), [run]);

  const path = typed ?? listing?.path ?? "";
  const enter = (path: string) =>
    run(async () => {
      setListing(await call("workspaces.browse", { path }));
      setTyped(null);
      // The button that had the focus is gone.
      field.current?.focus();
    });
  const folders = (listing?.folders ?? [])
    .map((path) => ({ path, name: path.slice(listing?.path.length).replace(/^[/\\]/, "") }))
    .filter(({ name }) => withHidden || !name.startsWith("."));
  return (
    <Modal className="folder-picker" title={title} onClose={() => answer(null)}>
      <div className="line-form">
        <input
          ref={field}
          className="input"
          name="path"
          aria-label={t("folder.path")}
          value={path}
          onChange={(event) => setTyped(event.target.value)}
          onKeyDown={(event) => submits(event.nativeEvent) && enter(path)}
          {...VERBATIM}
        />
        <IconButton
          className="folder-up"
          icon={ArrowUp}
          label={t("folder.up")}
          disabled={!listing?.parent}
          onClick={() => listing?.parent && enter(listing.parent)}
        />
      </div>
      {error && <ErrorNotice error={error} inForm />}
      <div key={listing?.path} className="modal-scroll">
        {folders.map(({ path, name }) => (
          <button key={path} type="button" className="side-item" title={name} onClick={() => enter(path)}>
            <Folder />
            <span className="clip">{name}</span>
          </button>
        ))}
        {!listing && !error && <Loading />}
        {listing && folders.length === 0 && <p className="hint">{t("folder.none")}</p>}
      </div>
      <div className="actions">
        <Checkbox name="hidden" label={t("folder.hidden")} checked={withHidden} onChange={setWithHidden} />
        <Button className="cancel push" onClick={() => answer(null)}>
          {t("common.cancel")}
        </Button>
        <Button
          tone="primary"
          className="choose"
          disabled={busy || path === ""}
          onClick={() => run(async () => answer((await call("workspaces.browse", { path })).path))}
        >
          {t("folder.use")}
        </Button>
      </div>
    </Modal>
  );
}
