// Highlighted code.
import { createElement, useMemo } from "react";
import { CopyButton } from "../controls/Button";
import { plain, useHighlighter } from "./highlight";
import type { Piece } from "./lines";
import "./code.css";

/** A block that is still growing is highlighted again at every frame, so only a short one is. */
const MAX_GROWING_CHARACTERS = 3000;

export function Pieces({ pieces }: { pieces: Piece[] }) {
  return pieces.map(({ text, className, changed }, key) =>
    changed || className ? createElement(changed ? "mark" : "span", { key, className }, text) : text,
  );
}

export function CodeBlock({ code, language, growing }: { code: string; language: string; growing: boolean }) {
  const loaded = useHighlighter(language);
  const highlight = growing && code.length > MAX_GROWING_CHARACTERS ? plain : loaded;
  const pieces = useMemo(() => highlight(code), [highlight, code]);
  return (
    <div className="code-block copyable">
      <pre>
        <code>
          <Pieces pieces={pieces} />
        </code>
      </pre>
      <CopyButton text={code} />
    </div>
  );
}
