// Draws the folder picker while a folder is asked for. A dialog that asks must hold this, so that the two nest.
import { onDemand } from "../controls/onDemand";
import { useFolderRequest } from "./folderRequest";

const FolderPicker = onDemand(() => import("./FolderPicker"));

export function FolderPrompt() {
  const { request } = useFolderRequest();
  return request && <FolderPicker {...request} />;
}
