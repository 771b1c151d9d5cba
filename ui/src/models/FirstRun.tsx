// The first screen of someone who has no model yet.
import { Sailboat } from "lucide-react";
import { useTranslation } from "react-i18next";
import { usePlace } from "../app/place";
import { ModelForm } from "./ModelForm";

export default function FirstRun({ onDone }: { onDone: () => void }) {
  const { t } = useTranslation();
  const hasFolder = usePlace((state) => state.place !== null);
  return (
    <main className="first-run">
      <div>
        <h1>
          <Sailboat />
          {t("models.connect")}
        </h1>
        <p className="first-run-intro">{t(hasFolder ? "form.intro" : "form.introThenFolder")}</p>
        <ModelForm firstRun onDone={onDone} />
      </div>
    </main>
  );
}
