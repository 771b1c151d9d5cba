// A line that opens to show more. Its state outlives the row, which a virtual list unmounts freely.
import { ChevronDown, ChevronRight } from "lucide-react";
import { createContext, type ReactNode, useContext } from "react";
import { create } from "zustand";

const useFolds = create<Record<string, boolean>>(() => ({}));

/** Keeps the folds of one session apart from another's. */
export const FoldScope = createContext("");

export function useUnfolded(id: string, byDefault = false): [boolean, () => void] {
  const key = `${useContext(FoldScope)}/${id}`;
  const open = useFolds((folds) => folds[key]) ?? byDefault;
  return [open, () => useFolds.setState({ [key]: !open })];
}

export function unfold(scope: string, id: string) {
  useFolds.setState({ [`${scope}/${id}`]: true });
}

type Props = {
  id: string;
  summary: ReactNode;
  /** In place of the chevron. */
  icon?: ReactNode;
  openByDefault?: boolean;
  className?: string;
  /** Without any, the line is plain text. */
  children?: ReactNode;
};

export function Fold({ id, summary, icon, openByDefault, className = "", children }: Props) {
  const [open, toggle] = useUnfolded(id, openByDefault);
  return (
    <div className={`fold ${className}`}>
      {children ? (
        <button type="button" className="line" aria-expanded={open} onClick={toggle}>
          {icon ?? (open ? <ChevronDown /> : <ChevronRight />)}
          {summary}
        </button>
      ) : (
        <div className="line">
          {icon}
          {summary}
        </div>
      )}
      {open && children && <div className="fold-body">{children}</div>}
    </div>
  );
}
