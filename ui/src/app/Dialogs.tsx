// Draws the dialog that is open.
import { Palette } from "../commands/Palette";
import { InboxDialog } from "../inbox/InboxDialog";
import { RewindDialog } from "../rewind/RewindDialog";
import { SearchDialog } from "../search/SearchDialog";
import { DeleteDialog, RenameDialog } from "../sessions/SessionDialogs";
import { AccessDialog } from "../trust/AccessDialog";
import type { OpenDialog } from "./dialog";

export default function Dialogs({ dialog }: { dialog: OpenDialog }) {
  switch (dialog.type) {
    case "inbox":
      return <InboxDialog />;
    case "palette":
      return <Palette />;
    case "search":
      return <SearchDialog archivedAtFirst={dialog.archived} />;
    case "rename":
      return <RenameDialog session={dialog.session} />;
    case "delete":
      return <DeleteDialog session={dialog.session} />;
    case "access":
      return <AccessDialog session={dialog.session} />;
    case "rewind":
      return <RewindDialog target={dialog.target} />;
  }
}
