// The Changes tab: a bar of actions, the tree of changed files, and their hunks.
import { Columns2, GitCommitHorizontal, GitCompareArrows, MessageSquare, Undo2 } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { attempt } from "../app/notice";
import { loadDraft, useDrafts } from "../composer/drafts";
import { sendTo } from "../composer/send";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { Loading } from "../controls/Loading";
import { startEdit, useEditing } from "../controls/TextEditor";
import type { ChangeScope, ChangeSummary, Session } from "../generated/protocol";
import { call } from "../host";
import { failedWith, useAction } from "../host/requests";
import { isActive } from "../sessions/view";
import { CommitForm, commitEdit } from "./CommitForm";
import { type Reviewing, ReviewingContext } from "./context";
import { DiffList, type DiffListHandle } from "./DiffList";
import { keyOf, useDetails } from "./details";
import { FileTree } from "./FileTree";
import { type Line, treeOf } from "./layout";
import { type Listing, useChangesView } from "./list";
import {
  anchor,
  type Comment,
  commentsMessage,
  editReview,
  numberOf,
  type Review,
  reviewOwner,
  useReview,
} from "./review";
import { ScopePicker } from "./ScopePicker";
import "./changes.css";

type Props = { session: Session; listing: Listing; onSent: () => void };

export default function ChangesTab(props: Props) {
  const scope = useChangesView((view) => view.scope);
  const owner = reviewOwner(props.session.id);
  const loaded = useDrafts((drafts) => owner in drafts);
  useEffect(() => void attempt(() => loadDraft(owner)), [owner]);
  return loaded ? <Changes key={owner} scope={scope} {...props} /> : null;
}

function Changes({ session, scope, listing: { list, error, reload }, onSent }: Props & { scope: ChangeScope }) {
  const { t } = useTranslation();
  const { id } = session;
  const split = useChangesView((view) => view.split);
  const review = useReview(id);
  const action = useAction();
  const tree = useMemo(() => treeOf(list?.files ?? []), [list]);
  const files = useMemo(() => tree.flatMap(({ summary }) => summary ?? []), [tree]);
  const { details, need, error: readError } = useDetails(id, scope, files);
  const [folds, setFolds] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [leftOut, setLeftOut] = useState<ReadonlySet<string>>(new Set());
  const [current, setCurrent] = useState<string>();
  const diffs = useRef<DiffListHandle>(null);
  const committing = useEditing(commitEdit(id)) && scope === "tree";
  const revertBarred = isActive(session) ? t("changes.running") : undefined;

  const { commentsOn, strays, comments } = useMemo(() => {
    const [commentsOn, strays] = [new Map<Line, Comment[]>(), [] as Comment[]];
    const comments = review.comments.map((written) => {
      const summary = files.find(({ file }) => file.path === written.path);
      const detail = summary && details.get(keyOf(summary.file));
      const line = anchor(written, detail);
      const comment = line ? { ...written, line: numberOf(line) } : written;
      if (line) commentsOn.set(line, [...(commentsOn.get(line) ?? []), comment]);
      else if (detail || !summary?.hunks.length) strays.push(comment);
      return comment;
    });
    return { commentsOn, strays, comments: comments.filter(({ text }) => text !== "") };
  }, [review, files, details]);

  const { run } = action;
  const reviewing = useMemo((): Reviewing => {
    const kept = new Set(review.kept);
    const revert = async ({ file }: ChangeSummary, hunk: number | null) => {
      const files = [{ file, hunks: hunk === null ? null : [hunk] }];
      const done = await call("changes.revert", { session: id, scope, files }).finally(reload);
      editReview(id, ({ reverts }) => ({ reverts: [...reverts, done] }));
      diffs.current?.focus();
    };
    return {
      ...{ session: id, split, details, need, kept, commentsOn, revertBarred },
      isFolded: ({ file }) => folds.get(keyOf(file)) ?? kept.has(keyOf(file)),
      fold: ({ file }, folded) => setFolds(new Map(folds).set(keyOf(file), folded)),
      revert: (summary, hunk) => run(() => revert(summary, hunk)),
    };
  }, [id, scope, split, details, need, review, commentsOn, folds, revertBarred, run, reload]);

  const undo = async (revert: string) => {
    const others = ({ reverts }: Review) => reverts.filter((other) => other !== revert);
    try {
      await call("changes.undo", { session: id, revert }).finally(reload);
      editReview(id, (now) => ({ reverts: others(now) }));
    } catch (thrown) {
      // It must not stand in the way of the earlier ones.
      if (failedWith(thrown, "change_refused")) editReview(id, (now) => ({ reverts: [revert, ...others(now)] }));
      throw thrown;
    }
  };
  const send = async () => {
    const text = commentsMessage(comments, { opening: t("changes.opening"), removed: t("changes.removedLine") });
    await sendTo(session, { text, attachments: [] }, false);
    editReview(id, (now) => ({ comments: now.comments.filter((one) => !comments.some((sent) => sent.id === one.id)) }));
    onSent();
  };
  const lastRevert = review.reverts.at(-1);
  const chosen = files.filter(({ file }) => !leftOut.has(file.path));
  const total = (side: "added" | "removed") => files.reduce((sum, summary) => sum + summary[side], 0);

  return (
    <ReviewingContext value={reviewing}>
      <div className="changes">
        <div className="changes-bar actions">
          <ScopePicker scope={scope} />
          {files.length > 0 && (
            <small className="changes-total">
              {t("changes.files", { count: files.length })}
              <span className="good">+{total("added")}</span>
              <span className="bad">−{total("removed")}</span>
            </small>
          )}
          <Button
            tone="quiet"
            className="split push"
            aria-pressed={split}
            onClick={() => useChangesView.setState({ split: !split })}
          >
            <Columns2 />
            {t("changes.split")}
          </Button>
          {lastRevert && (
            <Button
              className="undo-revert"
              disabled={revertBarred !== undefined}
              title={revertBarred}
              onClick={() => run(() => undo(lastRevert))}
            >
              <Undo2 />
              {t("changes.undo")}
            </Button>
          )}
          {comments.length > 0 && (
            <Button tone={scope === "tree" ? "plain" : "primary"} className="send-comments" onClick={() => run(send)}>
              <MessageSquare />
              {t("changes.send", { count: comments.length })}
            </Button>
          )}
          {scope === "tree" && chosen.length > 0 && !committing && (
            <Button tone="primary" className="start-commit" onClick={() => startEdit(commitEdit(id), "")}>
              <GitCommitHorizontal />
              {t("changes.commit", { count: chosen.length })}
            </Button>
          )}
        </div>
        <div className="changes-notices">
          {committing && <CommitForm session={id} files={chosen} onEnd={reload} />}
          {action.error && <ErrorNotice error={action.error} />}
          {readError && <ErrorNotice error={readError} onRetry={reload} />}
          {!!list?.expired && <p className="line caution">{t("changes.expired", { count: list.expired })}</p>}
          {!!list?.omitted && <p className="line caution">{t("changes.omitted", { count: list.omitted })}</p>}
        </div>
        {!list ? (
          <div className="centered">{error ? <ErrorNotice error={error} onRetry={reload} /> : <Loading />}</div>
        ) : files.length + strays.length === 0 ? (
          <div className="centered welcome">
            <GitCompareArrows />
            <p>{t(`changes.scopes.${scope}.empty`)}</p>
          </div>
        ) : (
          <div className="changes-body">
            <FileTree
              rows={tree}
              current={current ?? files[0]?.file.path}
              choice={scope === "tree" && files.length > 0 ? { leftOut, setLeftOut } : undefined}
              onShow={(path) => diffs.current?.show(path)}
            />
            <DiffList ref={diffs} files={files} strays={strays} onCurrent={setCurrent} />
          </div>
        )}
      </div>
    </ReviewingContext>
  );
}
