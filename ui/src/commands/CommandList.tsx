// A list of commands that is steered from a text field, which keeps the focus.
import { useEffect, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { arrowStep } from "../controls/keys";
import type { Command } from "./catalogue";
import "./commands.css";

/** The highlight returns to the top whenever `typed` changes. */
export function useCommandList(commands: Command[], typed: string) {
  const id = useId();
  const [moved, setMoved] = useState({ typed, position: 0 });
  if (moved.typed !== typed) setMoved({ typed, position: 0 });
  const active = Math.min(moved.position, commands.length - 1);
  return {
    list: { id, commands, active },
    chosen: commands[active],
    field: active < 0 ? {} : { "aria-controls": id, "aria-activedescendant": `${id}-${active}` },
    /** True if the key moved the highlight. */
    move(event: KeyboardEvent): boolean {
      const step = active < 0 ? 0 : arrowStep(event);
      if (step) setMoved({ typed, position: (active + step + commands.length) % commands.length });
      return step !== 0;
    },
  };
}

type Props = { id: string; commands: Command[]; active: number; slashes?: boolean; onPick: (picked: Command) => void };

export function CommandList({ id, commands, active, slashes, onPick }: Props) {
  const { t } = useTranslation();
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [id, active]);
  if (commands.length === 0) return null;
  return (
    <div id={id} className="command-list" role="listbox" aria-label={t("commands.title")} tabIndex={0}>
      {commands.map((command, index) => (
        <button
          key={index}
          type="button"
          id={`${id}-${index}`}
          className="command-option"
          role="option"
          aria-selected={index === active}
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onPick(command)}
        >
          {slashes && <code className="clip">{`/${command.slash}`}</code>}
          <span className="clip grow">{command.label}</span>
          {command.note && <small className="clip">{command.note}</small>}
        </button>
      ))}
    </div>
  );
}
