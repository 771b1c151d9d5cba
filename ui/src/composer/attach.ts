// Puts files into a draft, from the picker, a drop or the clipboard.
import { useCallback, useEffect, useState } from "react";
import type { AddAttachment, TillerError } from "../generated/protocol";
import { call, watchDrops } from "../host";
import { toError } from "../host/requests";
import { draftOf, editDraft, sameAttachment } from "./drafts";

/** The host's limit, checked here too so that a huge paste is never read into memory. */
const MAX_BYTES = 32 * 1024 * 1024;

function pasted(file: File): Promise<AddAttachment> {
  return new Promise((resolve, reject) => {
    if (file.size > MAX_BYTES) {
      reject({ code: "invalid_attachment", message: file.name, hint: "" } satisfies TillerError);
      return;
    }
    const reader = new FileReader();
    reader.onerror = () => reject(reader.error);
    reader.onload = () => {
      const url = String(reader.result);
      resolve({ content: { name: file.name || "image", base64: url.slice(url.indexOf(",") + 1) } });
    };
    reader.readAsDataURL(file);
  });
}

export function useAttach(owner: string) {
  const [pending, setPending] = useState(0);
  const [error, setError] = useState<TillerError | null>(null);
  const [hovering, setHovering] = useState(false);

  /** Takes paths or pasted files. One that is refused does not stop the others. */
  const attach = useCallback(
    async (sources: (string | File)[]) => {
      setError(null);
      setPending((count) => count + 1);
      for (const source of sources) {
        try {
          const added = await call(
            "attachments.add",
            typeof source === "string" ? { path: source } : await pasted(source),
          );
          const others = draftOf(owner).attachments.filter((attachment) => !sameAttachment(attachment, added));
          editDraft(owner, { attachments: [...others, added] });
        } catch (thrown) {
          setError(toError(thrown));
        }
      }
      setPending((count) => count - 1);
    },
    [owner],
  );
  useEffect(() => watchDrops(setHovering, attach), [attach]);
  return { attach, attaching: pending > 0, hovering, error, clearError: () => setError(null) };
}
