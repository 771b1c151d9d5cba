// Which commands a typed text means.
import type { Command } from "./catalogue";

/** The usable ones that hold every word, those that start with the query first. */
export function filterCommands(commands: Command[], query: string): Command[] {
  const wanted = query.trim().toLowerCase();
  const words = wanted.split(/\s+/);
  const starts = ({ label }: Command) => Number(label.toLowerCase().startsWith(wanted));
  return commands
    .filter(({ label, slash = "", note = "", run }) => {
      const text = `${label} /${slash} ${note}`.toLowerCase();
      return run && words.every((word) => text.includes(word));
    })
    .sort((a, b) => starts(b) - starts(a));
}

/** What `text` could become. A command's choices stand as one entry, which cannot run, until a space follows it. */
export function completions(commands: Command[], text: string, describe: (name: string) => string): Command[] {
  if (!text.startsWith("/")) return [];
  const typed = text.slice(1).toLowerCase();
  const offered = new Map<string, Command>();
  for (const command of commands) {
    const { slash, run } = command;
    if (!run || !slash?.toLowerCase().startsWith(typed)) continue;
    const [name = slash] = slash.split(" ");
    if (name === slash || typed.includes(" ")) offered.set(slash, command);
    else offered.set(name, { slash: name, label: describe(name), takesText: true });
  }
  const exact = ({ slash }: Command) => Number(slash?.toLowerCase() === typed);
  return [...offered.values()].sort((a, b) => exact(b) - exact(a));
}

/** The command that a whole message is. Anything else that starts with a slash, such as a path, is a message. */
export function typedCommand(commands: Command[], message: string): { command: Command; text: string } | null {
  if (!message.startsWith("/")) return null;
  for (const command of commands) {
    const { slash, takesText } = command;
    if (!slash || message.slice(1, slash.length + 1).toLowerCase() !== slash.toLowerCase()) continue;
    const rest = message.slice(slash.length + 1);
    if (rest.trim() === "" || (takesText && /^\s/.test(rest))) return { command, text: rest.trim() };
  }
  return null;
}
