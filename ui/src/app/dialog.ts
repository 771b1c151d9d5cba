// The one dialog that lies over the window.
import { create } from "zustand";
import type { Session } from "../generated/protocol";
import type { RewindTarget } from "../rewind/actions";

export type OpenDialog =
  | { type: "search"; archived: boolean }
  | { type: "rename" | "delete" | "access"; session: Session }
  | { type: "rewind"; target: RewindTarget };

export const useDialog = create<{ dialog: OpenDialog | null }>(() => ({ dialog: null }));

export function showDialog(dialog: OpenDialog) {
  useDialog.setState({ dialog });
}

export function closeDialog() {
  useDialog.setState({ dialog: null });
}
