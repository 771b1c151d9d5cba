// Puts files into a draft, from the picker, a drop or the clipboard.
import { type ClipboardEvent, type MouseEvent, useCallback, useEffect, useRef, useState } from "react";
import type { AddAttachment, TillerError } from "../generated/protocol";
import { call, watchDrops } from "../host";
import { toError } from "../host/requests";
import { draftOf, editDraft, sameAttachment } from "./drafts";

/** The host's limit, checked here too so that a huge paste is never read into memory. */
const MAX_BYTES = 32 * 1024 * 1024;
const MIDDLE_CLICK_MS = 500;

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

async function clipboardImages(): Promise<File[]> {
  const images = (await navigator.clipboard.read()).filter(
    ({ types }) => types.includes("image/png") && !types.includes("text/plain"),
  );
  return Promise.all(images.map(async (image) => new File([await image.getType("image/png")], "image.png")));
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

  // A middle click pastes the selection. Reading the clipboard then would stop the page to ask for permission.
  const middleClickAt = useRef(Number.NEGATIVE_INFINITY);
  const noteMiddleClick = (event: MouseEvent) => {
    if (event.button === 1) middleClickAt.current = event.timeStamp;
  };
  const onPaste = (event: ClipboardEvent) => {
    const { files, types } = event.clipboardData;
    const hasText = types.includes("text/plain");
    // Office programs put a picture of the copied text beside it; the text is what was meant.
    if (hasText && (files.length === 0 || types.includes("text/html"))) return;
    if (files.length > 0) {
      event.preventDefault();
      void attach([...files]);
    } else if (event.timeStamp - middleClickAt.current > MIDDLE_CLICK_MS) {
      // WebKitGTK's event can be empty whatever the clipboard holds, so the paste goes ahead and the clipboard is read.
      // A failed read matters only if no text came either.
      const { text } = draftOf(owner);
      clipboardImages().then(attach, (thrown) => draftOf(owner).text === text && setError(toError(thrown)));
    }
  };
  const pasting = { onPaste, onMouseDown: noteMiddleClick, onMouseUp: noteMiddleClick };
  return { attach, pasting, attaching: pending > 0, hovering, error, clearError: () => setError(null) };
}
