// Says that a browser has lost `tiller serve`, for as long as that lasts.
import { KeyRound, Unplug } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Button } from "../controls/Button";
import { reconnectNow, useConnection } from "./connection";
import "./outage.css";

export function OutageBar() {
  const { t } = useTranslation();
  const { outage } = useConnection();
  if (!outage) return null;
  return (
    <div className="outage" role="alert" data-outage={outage}>
      {outage === "disconnected" ? <Unplug /> : <KeyRound />}
      <p className="grow">
        <strong>{t(`connection.${outage}.headline`)}</strong> {t(`connection.${outage}.next`)}
      </p>
      {outage === "disconnected" && <Button onClick={reconnectNow}>{t("common.retry")}</Button>}
    </div>
  );
}
