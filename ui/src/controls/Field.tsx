// Labelled form controls.
import { ChevronDown } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";

type Labelled = { label: string; hint?: ReactNode; problem?: string };
type ControlProps = { id: string; "aria-describedby": string; "aria-invalid": boolean };

/** Names and addresses must stay exactly as typed. */
export const VERBATIM = { spellCheck: false, autoComplete: "off", autoCapitalize: "off", autoCorrect: "off" } as const;

export function Field({
  label,
  hint,
  problem,
  children,
}: Labelled & { children: (control: ControlProps) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": `${id}-hint`, "aria-invalid": problem !== undefined })}
      <div id={`${id}-hint`} className="field-notes">
        {problem && (
          <p className="hint bad" role="alert">
            {problem}
          </p>
        )}
        {hint && <p className="hint">{hint}</p>}
      </div>
    </div>
  );
}

type TextProps = Labelled & Omit<ComponentProps<"input">, "onChange"> & { onChange: (value: string) => void };

export function TextField({ label, hint, problem, onChange, className = "", ...input }: TextProps) {
  return (
    <Field label={label} hint={hint} problem={problem}>
      {(control) => (
        <input
          className={`input ${className}`}
          onChange={(event) => onChange(event.target.value)}
          {...VERBATIM}
          {...control}
          {...input}
        />
      )}
    </Field>
  );
}

type SelectProps<T> = Labelled & {
  name: string;
  value: T;
  options: readonly T[];
  describe: (option: T) => string;
  onChange: (value: T) => void;
};

export function SelectField<T extends string>({ name, value, options, describe, onChange, ...field }: SelectProps<T>) {
  return (
    <Field {...field}>
      {(control) => (
        <div className="select">
          <select
            className="input"
            name={name}
            value={value}
            onChange={(event) => onChange(event.target.value as T)}
            {...control}
          >
            {options.map((option) => (
              <option key={option} value={option}>
                {describe(option)}
              </option>
            ))}
          </select>
          <ChevronDown />
        </div>
      )}
    </Field>
  );
}

type CheckboxProps = { name: string; label: string; checked: boolean; onChange: (checked: boolean) => void };

export function Checkbox({ label, onChange, ...input }: CheckboxProps) {
  return (
    <label className="checkbox">
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...input} />
      {label}
    </label>
  );
}
