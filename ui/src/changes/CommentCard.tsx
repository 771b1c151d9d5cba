// A comment on a line, as it is written and once it is.
import { MessageSquare, Pencil, X } from "lucide-react";
import { useRef } from "react";
import { useTranslation } from "react-i18next";
import { showNotice } from "../app/notice";
import { revealHidden } from "../code/reveal";
import { IconButton } from "../controls/Button";
import { endEdit, startEdit, TextEditor, useEditing } from "../controls/TextEditor";
import { useReviewing } from "./context";
import type { Line } from "./layout";
import { type Comment, editReview, numberOf } from "./review";

function add(session: string, comment: Comment) {
  editReview(session, ({ comments }) => ({ comments: [...comments, comment] }));
}

export function startComment(session: string, path: string, line: Line) {
  const id = `comment:${Math.random().toString(36).slice(2)}`;
  startEdit(id, "");
  add(session, { id, path, removed: line.kind === "removed", line: numberOf(line), quote: line.text, text: "" });
}

export function CommentCard({ comment, stray }: { comment: Comment; stray?: boolean }) {
  const { t } = useTranslation();
  const { session } = useReviewing();
  const { id, line, text } = comment;
  const editing = useEditing(id) || text === "";
  const card = useRef<HTMLDivElement>(null);
  const title = t("changes.yourComment", { line });
  const leave = () => card.current?.previousElementSibling?.querySelector("button")?.focus();
  const remove = () => editReview(session, ({ comments }) => ({ comments: comments.filter((one) => one.id !== id) }));
  const save = async (text: string) => {
    editReview(session, ({ comments }) => ({
      comments: comments.map((one) => (one.id === id ? { ...comment, text: text.trim() } : one)),
    }));
    endEdit(id);
    leave();
  };
  return (
    <div className="comment" ref={card}>
      <header>
        <MessageSquare />
        <small className="clip grow">{stray ? `${title} · ${revealHidden(comment.path)}` : title}</small>
        {!editing && <IconButton icon={Pencil} label={t("common.edit")} onClick={() => startEdit(id, text)} />}
        {!editing && (
          <IconButton
            icon={X}
            label={t("common.remove")}
            onClick={() => {
              leave();
              remove();
              showNotice({ text: t("changes.commentRemoved"), undo: () => add(session, comment) });
            }}
          />
        )}
      </header>
      {stray && <code className="clip">{revealHidden(comment.quote)}</code>}
      {editing ? (
        <TextEditor
          id={id}
          label={title}
          action={t("common.save")}
          rows={2}
          enterSubmits
          onSubmit={save}
          onCancel={() => {
            leave();
            if (text === "") remove();
          }}
        />
      ) : (
        <p>{text}</p>
      )}
    </div>
  );
}
