// A dialog that holds the keyboard until it is closed. Only something the user did opens one.
import { Dialog } from "@base-ui/react/dialog";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { closeDialog } from "../app/dialog";
import { Boundary } from "./Boundary";
import { Button, IconButton } from "./Button";

type Props = { title: string; className: string; onClose?: () => void; children: ReactNode };

export function Modal({ title, className, onClose = closeDialog, children }: Props) {
  const { t } = useTranslation();
  return (
    <Dialog.Root open onOpenChange={() => onClose()}>
      <Dialog.Portal>
        <Dialog.Backdrop className="modal-scrim" />
        <Dialog.Popup className={`modal ${className}`}>
          <Dialog.Title className="clip">{title}</Dialog.Title>
          <Boundary>{children}</Boundary>
          <IconButton className="close-dialog" icon={X} label={t("common.close")} onClick={() => onClose()} />
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

/** Cancel, and after it what the dialog is for. */
export function ModalActions({ children }: { children: ReactNode }) {
  const { t } = useTranslation();
  return (
    <div className="actions">
      <Button className="cancel push" onClick={closeDialog}>
        {t("common.cancel")}
      </Button>
      {children}
    </div>
  );
}
