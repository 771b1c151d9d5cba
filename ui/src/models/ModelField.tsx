// The model's id: typed freely, or chosen from those that the endpoint lists.
import { Autocomplete } from "@base-ui/react/autocomplete";
import { ChevronDown } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Field, VERBATIM } from "../controls/Field";
import { popupAnchor } from "../controls/popup";
import type { Discovery } from "./discovery";

const MAX_LISTED = 200;

type Props = {
  value: string;
  problem?: string;
  discovery: Discovery;
  onChange: (model: string) => void;
  onOpen: () => void;
};

export function ModelField({ value, problem, discovery: { asking, offers, error }, onChange, onOpen }: Props) {
  const { t } = useTranslation();
  const ids = [...new Set(offers?.map(({ id }) => id))];
  // A finished choice shows the whole list again, so that another can be picked.
  const typed = ids.includes(value) ? "" : value.trim().toLowerCase();
  const matching = ids.filter((id) => id.toLowerCase().includes(typed)).slice(0, MAX_LISTED);
  const status = error
    ? t("form.notListed", { reason: t(`errors.${error.code}.headline`) })
    : offers
      ? t("form.found", { count: ids.length })
      : t(asking ? "form.asking" : "form.modelHint");
  return (
    <Field
      label={t("form.model")}
      problem={problem}
      hint={
        <span className="clip discovery" role="status" title={error?.message}>
          {status}
        </span>
      }
    >
      {(control) => (
        <Autocomplete.Root
          items={matching}
          mode="none"
          value={value}
          onValueChange={onChange}
          onOpenChange={(open) => open && onOpen()}
          openOnInputClick
        >
          <Autocomplete.InputGroup className="input input-group">
            <Autocomplete.Input name="model" className="code" onFocus={onOpen} {...VERBATIM} {...control} />
            <Autocomplete.Trigger className="icon-button" aria-label={t("form.listModels")}>
              <ChevronDown />
            </Autocomplete.Trigger>
          </Autocomplete.InputGroup>
          <Autocomplete.Portal>
            <Autocomplete.Positioner {...popupAnchor(t("form.model"))} sideOffset={4} hidden={matching.length === 0}>
              <Autocomplete.Popup className="popup model-list">
                <Autocomplete.List aria-label={t("form.model")}>
                  {(id: string) => (
                    <Autocomplete.Item key={id} value={id} className="popup-item code">
                      {id}
                    </Autocomplete.Item>
                  )}
                </Autocomplete.List>
              </Autocomplete.Popup>
            </Autocomplete.Positioner>
          </Autocomplete.Portal>
        </Autocomplete.Root>
      )}
    </Field>
  );
}
