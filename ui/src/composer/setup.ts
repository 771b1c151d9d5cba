// Changes the setup of a session, or of the one that is about to start.
import { create } from "zustand";
import { attempt } from "../app/notice";
import type { Session, SetupChange } from "../generated/protocol";
import { call } from "../host";

export const useNewSetup = create<SetupChange>(() => ({}));

export function configure(session: Session | undefined, setup: SetupChange) {
  if (session) void attempt(() => call("sessions.configure", { session: session.id, setup }));
  else useNewSetup.setState(setup);
}

export function forgetNewSetup() {
  useNewSetup.setState({}, true);
}
