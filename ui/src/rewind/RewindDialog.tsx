// Shows what a rewind, or its undo, will do before anything is touched.
import { Info, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { revealHidden } from "../code/reveal";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { Checkbox } from "../controls/Field";
import { Fold, FoldScope } from "../controls/Fold";
import { Loading } from "../controls/Loading";
import { Modal, ModalActions } from "../controls/Modal";
import { Output } from "../controls/Output";
import type { RewindPreview, RewindScope } from "../generated/protocol";
import { useAction, useReply } from "../host/requests";
import { EVERYTHING, type RewindTarget, rewind, rewindRequest } from "./actions";
import { needsForce } from "./preview";
import { RestoredFiles } from "./RestoredFiles";
import "./rewind.css";

const GLIMPSE_CHARACTERS = 300;

export function RewindDialog({ target }: { target: RewindTarget }) {
  const { t } = useTranslation();
  const [scope, setScope] = useState<RewindScope>("both");
  const [leftOut, setLeftOut] = useState<ReadonlySet<string>>(new Set());
  const purpose = target.before === null ? "undo" : target.resend ? "resend" : "rewind";
  const scopes: RewindScope[] = target.resend ? ["both", "conversation"] : ["both", "files", "conversation"];
  return (
    <Modal className="rewind-dialog" title={t(`rewind.titles.${purpose}`)}>
      {purpose !== "undo" && (
        <div className="actions scopes" role="radiogroup" aria-label={t("rewind.scope")}>
          {scopes.map((value) => (
            <label key={value} className="checkbox">
              <input
                type="radio"
                name="scope"
                value={value}
                checked={value === scope}
                onChange={() => setScope(value)}
              />
              {t(`rewind.scopes.${value}`)}
            </label>
          ))}
        </div>
      )}
      <FoldScope value={`rewind:${target.session}`}>
        <Outcome key={scope} {...{ target, scope, leftOut, setLeftOut }} action={t(`rewind.actions.${purpose}`)} />
      </FoldScope>
    </Modal>
  );
}

type OutcomeProps = {
  target: RewindTarget;
  scope: RewindScope;
  action: string;
  leftOut: ReadonlySet<string>;
  setLeftOut: (paths: ReadonlySet<string>) => void;
};

function Outcome({ target, scope, action, leftOut, setLeftOut }: OutcomeProps) {
  const { t } = useTranslation();
  const request = rewindRequest(target, { ...EVERYTHING, scope });
  const { reply: preview, error, reload } = useReply("sessions.preview_rewind", request);
  // Consent is to the preview that was on screen.
  const [forcedFor, setForcedFor] = useState<RewindPreview | null>(null);
  const rewinding = useAction();
  if (!preview) return error ? <ErrorNotice error={error} onRetry={reload} inForm /> : <Loading />;

  const withFiles = scope !== "conversation";
  const refused = withFiles && (needsForce(preview, leftOut) || rewinding.error?.code === "rewind_refused");
  const force = refused && forcedFor === preview;
  const leave_out = preview.files.flatMap(({ path }) => (leftOut.has(path) ? path : []));
  const blocked = withFiles && needsForce(preview, leftOut) && !force;
  const pointless = scope === "files" && leave_out.length === preview.files.length;
  const confirm = () =>
    rewind(target, { scope, leave_out, force }).catch((thrown) => {
      reload();
      throw thrown;
    });
  return (
    <>
      {preview.message?.text && <p className="clip call-answer">{preview.message.text.slice(0, GLIMPSE_CHARACTERS)}</p>}
      <p className="rewind-summary">
        {scope === "files"
          ? t("rewind.conversationStays")
          : target.before !== null && t("rewind.turns", { count: preview.turns })}{" "}
        {withFiles ? t("rewind.files", { count: preview.files.length - leave_out.length }) : t("rewind.filesStay")}
      </p>
      {withFiles && (
        <div className="modal-scroll">
          <Cautions preview={preview} />
          <RestoredFiles files={preview.files} leftOut={leftOut} onChange={setLeftOut} />
        </div>
      )}
      {rewinding.error && <ErrorNotice error={rewinding.error} inForm />}
      {refused && (
        <Checkbox
          name="force"
          label={t("rewind.force")}
          checked={force}
          onChange={(checked) => setForcedFor(checked ? preview : null)}
        />
      )}
      <ModalActions>
        <Button
          tone="primary"
          className="confirm"
          disabled={blocked || pointless || rewinding.busy}
          onClick={() => rewinding.run(confirm)}
        >
          {action}
        </Button>
      </ModalActions>
    </>
  );
}

function Cautions({ preview: { files, head_moved, expired, uncovered } }: { preview: RewindPreview }) {
  const { t } = useTranslation();
  const conflicts = files.filter(({ conflict }) => conflict).length;
  const cautions = {
    conflicts: conflicts > 0 && t("rewind.conflicts", { count: conflicts }),
    head_moved: head_moved && t("rewind.headMoved", head_moved),
    expired: expired > 0 && t("rewind.expired", { count: expired }),
  };
  return (
    <>
      {Object.entries(cautions).map(
        ([name, text]) =>
          text && (
            <p key={name} className="line wrapping caution" data-caution={name}>
              <TriangleAlert />
              {text}
            </p>
          ),
      )}
      {uncovered.length > 0 && (
        <Fold
          id="uncovered"
          className="uncovered"
          icon={<Info />}
          openByDefault
          summary={<span className="clip">{t("rewind.uncovered")}</span>}
        >
          <Output text={revealHidden(uncovered.join("\n"))} />
        </Fold>
      )}
    </>
  );
}
