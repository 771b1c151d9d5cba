// Attached files as chips, and images as thumbnails that enlarge.
import { FileText, ImageOff, X } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "../controls/Button";
import type { Attachment } from "../generated/protocol";
import { useReply } from "../host/requests";
import "./attachments.css";

type Props = { attachments: Attachment[]; onRemove?: (attachment: Attachment) => void };

export function Attachments({ attachments, onRemove }: Props) {
  const { t } = useTranslation();
  if (attachments.length === 0) return null;
  const distinct = new Map(attachments.map((attachment) => [attachment.blob + attachment.name, attachment]));
  return (
    <ul className="attachments">
      {Array.from(distinct, ([key, attachment]) => (
        <li key={key} className="attachment">
          {attachment.media_type.startsWith("image/") ? <Thumbnail image={attachment} /> : <FileText />}
          <span className="clip">{attachment.name}</span>
          {onRemove && (
            <IconButton
              icon={X}
              label={t("composer.detach", { name: attachment.name })}
              onClick={() => onRemove(attachment)}
            />
          )}
        </li>
      ))}
    </ul>
  );
}

function Thumbnail({ image }: { image: Attachment }) {
  const { t } = useTranslation();
  const { reply, error, reload } = useReply("attachments.read", { blob: image.blob });
  const [large, setLarge] = useState(false);
  if (error) return <IconButton icon={ImageOff} label={t("timeline.imageFailed")} onClick={reload} />;
  return (
    <button
      type="button"
      className="thumbnail"
      aria-label={image.name}
      aria-expanded={large}
      onClick={() => setLarge(!large)}
    >
      {reply && <img src={`data:${image.media_type};base64,${reply}`} alt="" />}
    </button>
  );
}
