// Draws a model's Markdown. It is untrusted: HTML stays text, and no image is ever loaded.
// biome-ignore-all lint/suspicious/noArrayIndexKey: text only grows at its end, so a position names a node
import type { MarkedToken, Token, Tokens } from "marked";
import { parseEntities } from "parse-entities";
import { createElement, memo, type ReactNode, useMemo, useRef } from "react";
import { CodeBlock } from "../code/Code";
import { ExternalLink } from "../controls/ExternalLink";
import { NOTHING_PARSED, parse, parseMore } from "./blocks";
import "./markdown.css";

export function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }) {
  const parsed = useRef(NOTHING_PARSED);
  const blocks = useMemo(() => {
    // One whole pass at the end resolves references between blocks.
    if (!streaming) return parse(text);
    parsed.current = parseMore(parsed.current, text);
    return parsed.current.settled.concat(parsed.current.open);
  }, [text, streaming]);
  return (
    <div className="markdown" aria-busy={streaming}>
      {blocks.map((token, index) => (
        <Node key={index} token={token} growing={streaming && index === blocks.length - 1} />
      ))}
    </div>
  );
}

function nodes(tokens: Token[]): ReactNode {
  return tokens.map((token, index) => <Node key={index} token={token} />);
}

function decoded(text: string): string {
  return text.includes("&") ? parseEntities(text, { nonTerminated: false }) : text;
}

function cells(row: Tokens.TableCell[]): ReactNode {
  return row.map(({ header, align, tokens }, key) =>
    createElement(header ? "th" : "td", { key, style: { textAlign: align ?? undefined } }, nodes(tokens)),
  );
}

const Node = memo(function Node(props: { token: Token; growing?: boolean }): ReactNode {
  // No extension is installed, so every token is one of marked's own.
  const token = props.token as MarkedToken;
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "text":
      return token.tokens ? nodes(token.tokens) : decoded(token.text);
    case "escape":
      return token.text;
    case "html":
      if (/^<br\s*\/?>$/i.test(token.text)) return <br />;
      return token.block ? <p className="literal">{token.text}</p> : token.text;
    case "paragraph":
      return <p>{nodes(token.tokens)}</p>;
    case "heading":
      // The page has the only first-level heading.
      return createElement(`h${Math.min(token.depth + 1, 6)}`, null, nodes(token.tokens));
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return createElement(token.type, null, nodes(token.tokens));
    case "br":
    case "hr":
      return createElement(token.type);
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/[\s,]/)[0] ?? ""} growing={!!props.growing} />;
    case "link":
      return (
        <ExternalLink href={token.autolink ? token.href : decoded(token.href)}>{nodes(token.tokens)}</ExternalLink>
      );
    case "image":
      return <ExternalLink href={decoded(token.href)}>{token.text || token.href}</ExternalLink>;
    case "list":
      return token.ordered ? <ol start={Number(token.start)}>{nodes(token.items)}</ol> : <ul>{nodes(token.items)}</ul>;
    case "list_item":
      return <li className={token.task ? "task" : undefined}>{nodes(token.tokens)}</li>;
    case "checkbox":
      return <input type="checkbox" checked={token.checked} aria-label={token.raw.trim()} disabled />;
    case "table":
      return (
        <div className="table-scroll">
          <table>
            <thead>
              <tr>{cells(token.header)}</tr>
            </thead>
            <tbody>
              {token.rows.map((row, index) => (
                <tr key={index}>{cells(row)}</tr>
              ))}
            </tbody>
          </table>
        </div>
      );
  }
});
