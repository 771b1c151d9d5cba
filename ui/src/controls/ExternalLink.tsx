// A link that opens in the system's browser, never in the window. Other kinds of address stay text.
import type { ReactNode } from "react";
import { attempt } from "../app/notice";
import { openableUrl, openLink } from "../host";

export function ExternalLink({ href, children }: { href: string; children: ReactNode }) {
  const url = openableUrl(href);
  if (!url) return <span title={href}>{children}</span>;
  return (
    <a
      href={url}
      title={url}
      target="_blank"
      rel="noreferrer"
      draggable={false}
      onAuxClick={(event) => event.preventDefault()}
      onClick={(event) => {
        event.preventDefault();
        void attempt(() => openLink(url));
      }}
    >
      {children}
    </a>
  );
}
