// Parses Markdown into blocks. While a reply streams, only its end is parsed again.
import { Lexer, type Token } from "marked";
import remend from "remend";

export type Parsed = {
  /** The start of the text, which more text can no longer change, and its blocks. */
  settledText: string;
  settled: Token[];
  /** The rest of the text, and its blocks. */
  openText: string;
  open: Token[];
};

export const NOTHING_PARSED: Parsed = { settledText: "", settled: [], openText: "", open: [] };

/** Inline parsing is quadratic at worst, so a longer paragraph stays plain text. */
const MAX_INLINE_CHARACTERS = 10_000;
/** An open block past this size is parsed again only once it has grown by `MIN_GROWTH`. */
const LONG_BLOCK_CHARACTERS = 8000;
const MIN_GROWTH = 1.02;

class BoundedLexer extends Lexer {
  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    if (source.length <= MAX_INLINE_CHARACTERS) return super.inlineTokens(source, tokens);
    tokens.push({ type: "text", raw: source, text: source });
    return tokens;
  }
}

export function parse(text: string): Token[] {
  try {
    return new BoundedLexer({ gfm: true }).lex(text);
  } catch {
    // Nesting deeper than the stack.
    return [{ type: "code", raw: text, text }];
  }
}

export function parseMore(previous: Parsed, streamed: string): Parsed {
  const text = streamed.replaceAll("\r\n", "\n");
  const known = text.startsWith(previous.settledText) ? previous : NOTHING_PARSED;
  const rest = text.slice(known.settledText.length);
  const barelyGrew = rest.startsWith(known.openText) && rest.length < known.openText.length * MIN_GROWTH;
  if (rest.length > LONG_BLOCK_CHARACTERS && barelyGrew) return known;

  const blocks = parse(rest);
  // The last block may yet turn out to continue the one before it, as "2" becomes "2. item".
  const filled = blocks.flatMap((block, index) => (block.type === "space" ? [] : index));
  const done = blocks.slice(0, filled.at(-2) ?? 0);
  const doneText = done.map(({ raw }) => raw).join("");
  const settles = done.length > 0 && rest.startsWith(doneText);
  const open = settles ? blocks.slice(done.length) : blocks;
  return {
    settledText: settles ? known.settledText + doneText : known.settledText,
    settled: settles ? known.settled.concat(done) : known.settled,
    openText: settles ? rest.slice(doneText.length) : rest,
    open: withMarksClosed(open),
  };
}

/** Closes a half-written `**` or link in the last paragraph, so that its marks do not flicker. */
function withMarksClosed(blocks: Token[]): Token[] {
  const last = blocks.at(-1);
  if (last?.type !== "paragraph" || last.raw.length > LONG_BLOCK_CHARACTERS) return blocks;
  const closed = remend(last.raw, { linkMode: "text-only", images: false, katex: false, htmlTags: false });
  return closed === last.raw ? blocks : [...blocks.slice(0, -1), ...parse(closed)];
}
