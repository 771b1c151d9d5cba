// In a browser each session has an address of its own, and Back and Forward move between them.
import { call } from "../host";
import { goToSession } from "../sessions/actions";
import { attempt } from "./notice";
import { go, usePlace, type WorkPlace } from "./place";

const SESSIONS = "/sessions/";

function addressOf(place: WorkPlace | null): string {
  return place?.type === "session" ? SESSIONS + place.session : "/";
}

/** Goes where the address says, and from then on keeps it in step with the place. */
export async function followAddress() {
  if (location.pathname.startsWith(SESSIONS)) {
    const session = location.pathname.slice(SESSIONS.length);
    await attempt(async () => goToSession(await call("sessions.get", { session })));
  }
  const { place } = usePlace.getState();
  history.replaceState(place, "", addressOf(place));
  usePlace.subscribe(({ place }) => {
    if (JSON.stringify(place) !== JSON.stringify(history.state)) history.pushState(place, "", addressOf(place));
  });
  window.addEventListener("popstate", ({ state }) => go(state ?? usePlace.getState().place));
}
