// What every popup's positioner shares.

/** A popup is drawn outside the page's landmarks, so it is one itself. */
export function popupAnchor(label: string) {
  return { className: "popup-anchor", role: "region", "aria-label": label };
}
