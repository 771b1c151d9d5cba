// One option of a menu that picks a single value.
import { Menu } from "@base-ui/react/menu";
import { Check } from "lucide-react";

export type Choice<T> = { value: T; label: string; about?: string };

export function ChoiceItem({ value, label, about }: Choice<string>) {
  return (
    <Menu.RadioItem value={value} data-value={value} className="popup-item" closeOnClick>
      <span className="grow">
        {label}
        {about && <small>{about}</small>}
      </span>
      <Check />
    </Menu.RadioItem>
  );
}
