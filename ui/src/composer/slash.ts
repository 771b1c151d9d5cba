// Offers, completes and runs the commands that start with a slash.
import { t } from "i18next";
import { useState } from "react";
import { attempt, showNotice } from "../app/notice";
import { useCommandList } from "../commands/CommandList";
import { type Command, composerCommands, windowCommands } from "../commands/catalogue";
import { completions, typedCommand } from "../commands/match";
import { submits } from "../controls/keys";
import type { Session } from "../generated/protocol";

function describeChoices(name: string): string {
  return t(name === "model" || name === "trust" || name === "effort" ? `composer.${name}` : "commands.export");
}

export function useSlash(session: Session | undefined, text: string, setText: (text: string) => void) {
  const [dismissed, setDismissed] = useState<string | null>(null);
  if (dismissed !== null && dismissed !== text) setDismissed(null);
  const commands =
    text.startsWith("/") && dismissed === null ? [...composerCommands(session), ...windowCommands()] : [];
  const { list, chosen, field, move } = useCommandList(completions(commands, text, describeChoices), text);
  const typed = typedCommand(commands, text);

  const complete = ({ slash, takesText }: Command) => setText(`/${slash}${takesText ? " " : ""}`);
  const execute = ({ slash, run }: Command, rest: string) => {
    if (!run) return showNotice({ text: t("commands.unavailable", { name: `/${slash}` }) });
    setText("");
    void attempt(async () => run(rest));
  };
  const onPick = (command: Command) => (command.run ? execute(command, "") : complete(command));
  const submit = chosen ? () => onPick(chosen) : typed && (() => execute(typed.command, typed.text));

  /** True if the key was meant for a command. */
  const onKey = (event: KeyboardEvent): boolean => {
    if (event.isComposing) return false;
    if (submit && submits(event)) submit();
    else if (chosen && event.key === "Tab" && !event.shiftKey && text !== `/${chosen.slash}`) complete(chosen);
    else if (submit && event.key === "Escape") setDismissed(text);
    else return move(event);
    return true;
  };
  return { list: { ...list, onPick }, field, submit, onKey };
}
