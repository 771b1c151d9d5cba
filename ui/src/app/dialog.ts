// The one dialog that lies over the window.
import { create } from "zustand";
import type { Session } from "../generated/protocol";
import type { RewindTarget } from "../rewind/actions";
import { showNotice } from "./notice";

export type OpenDialog =
  | { type: "inbox" | "palette" }
  | { type: "search"; archived: boolean }
  | { type: "rename" | "delete" | "access"; session: Session }
  | { type: "rewind"; target: RewindTarget };

export const useDialog = create<{ dialog: OpenDialog | null }>(() => ({ dialog: null }));

export function showDialog(dialog: OpenDialog) {
  // An earlier notice would lie over the dialog, and its Undo would seem to belong there.
  showNotice(null);
  useDialog.setState({ dialog });
}

export function closeDialog() {
  useDialog.setState({ dialog: null });
}
