// Buttons.
import { Check, Copy, type LucideIcon } from "lucide-react";
import { type ComponentProps, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { attempt } from "../app/notice";

type Props = ComponentProps<"button">;

export function Button({
  tone = "plain",
  className = "",
  ...rest
}: Props & { tone?: "plain" | "primary" | "quiet" | "link" }) {
  return <button type="button" className={`button ${tone} ${className}`} {...rest} />;
}

export function IconButton({
  icon: Icon,
  label,
  className = "",
  ...rest
}: Props & { icon: LucideIcon; label: string }) {
  return (
    <button type="button" className={`icon-button ${className}`} aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

export function CopyButton({ text }: { text: string }) {
  const { t } = useTranslation();
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <IconButton
      className="copy"
      icon={copied ? Check : Copy}
      label={t(copied ? "common.copied" : "common.copy")}
      onClick={() => attempt(() => navigator.clipboard.writeText(text).then(() => setCopied(true)))}
    />
  );
}
