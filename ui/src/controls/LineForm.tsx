// One line of text with its button. The text stays until it has been taken.
import { type ReactNode, useState } from "react";
import { useAction } from "../host/requests";
import { Button } from "./Button";
import { ErrorNotice } from "./ErrorNotice";
import { submits } from "./keys";

type Props = {
  label: string;
  action: string;
  onSubmit: (text: string) => Promise<unknown>;
  required?: boolean;
  disabled?: boolean;
  autoFocus?: boolean;
  children?: ReactNode;
};

export function LineForm({ label, action, onSubmit, required, disabled, autoFocus, children }: Props) {
  const [text, setText] = useState("");
  const { run, busy, error } = useAction();
  const blocked = disabled || busy || (required && text.trim() === "");
  const submit = () => blocked || run(() => onSubmit(text).then(() => setText("")));
  return (
    <>
      <div className="line-form">
        <input
          className="input"
          aria-label={label}
          placeholder={label}
          value={text}
          // biome-ignore lint/a11y/noAutofocus: set only when the user has just asked for this field
          autoFocus={autoFocus}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => submits(event.nativeEvent) && submit()}
        />
        <Button className="submit" disabled={blocked} onClick={submit}>
          {action}
        </Button>
        {children}
      </div>
      {error && <ErrorNotice error={error} />}
    </>
  );
}
