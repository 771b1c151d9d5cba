// Chooses between start-up, the first-run form and the workbench, and draws the notice over them.
import { X } from "lucide-react";
import { useEffect } from "react";
import { useTranslation } from "react-i18next";
import { Boundary } from "../controls/Boundary";
import { Button, IconButton } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { Loading } from "../controls/Loading";
import { onDemand } from "../controls/onDemand";
import { OutageBar } from "../host/OutageBar";
import { showNotice, useNotice } from "./notice";
import { start, useStartup } from "./start";
import { Workbench } from "./Workbench";
import "./app.css";

const FirstRun = onDemand(() => import("../models/FirstRun"));
const NOTICE_MS = 10_000;

export function App() {
  const { stage, error } = useStartup();
  return (
    <Boundary>
      <OutageBar />
      {stage === "loading" && (
        <main className="centered startup">{error ? <ErrorNotice error={error} onRetry={start} /> : <Loading />}</main>
      )}
      {stage === "first-run" && <FirstRun onDone={() => useStartup.setState({ stage: "ready" })} />}
      {stage === "ready" && <Workbench />}
      {stage !== "loading" && <Notice />}
    </Boundary>
  );
}

function Notice() {
  const { t } = useTranslation();
  const { notice } = useNotice();
  useEffect(() => {
    if (!notice || "error" in notice) return;
    const timer = setTimeout(() => showNotice(null), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  if (!notice) return null;

  const closing = (action?: () => void) => () => {
    showNotice(null);
    action?.();
  };
  return (
    <div className="notice">
      {"error" in notice ? (
        <ErrorNotice error={notice.error} onRetry={notice.retry && closing(notice.retry)} />
      ) : (
        <>
          <span role="status">{notice.text}</span>
          {notice.undo && <Button onClick={closing(notice.undo)}>{t("common.undo")}</Button>}
        </>
      )}
      <IconButton icon={X} label={t("common.close")} onClick={closing()} />
    </div>
  );
}
