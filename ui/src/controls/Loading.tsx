// Signs that something is under way.
import { LoaderCircle } from "lucide-react";
import { useTranslation } from "react-i18next";

export function Spinner() {
  return <LoaderCircle className="spinner" />;
}

export function Loading({ label }: { label?: string }) {
  const { t } = useTranslation();
  return (
    <div className="line loading" role="status">
      <Spinner />
      {label ?? t("common.loading")}
    </div>
  );
}
