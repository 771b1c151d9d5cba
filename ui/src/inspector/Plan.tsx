// The agent's plan as a checklist.
import { Circle, CircleCheck, CircleDot } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { PlanItem } from "../generated/protocol";

const ICONS = { pending: Circle, active: CircleDot, done: CircleCheck };

export function Plan({ items }: { items: PlanItem[] }) {
  const { t } = useTranslation();
  return (
    <ol className="plan">
      {items.map(({ text, status }, index) => {
        const Icon = ICONS[status];
        return (
          <li key={index} data-status={status}>
            <Icon role="img" aria-label={t(`plan.${status}`)} />
            {text}
          </li>
        );
      })}
    </ol>
  );
}
