// Takes a message to a session that exists: as a new run, or into the queue of the run under way.
import { attempt } from "../app/notice";
import type { Session, UserMessage } from "../generated/protocol";
import { call } from "../host";
import { failedWith } from "../host/requests";
import { carryOn } from "../sessions/open";
import { isActive } from "../sessions/view";

/** Resolves once the message is stored, so a failure means that it still needs sending. */
export async function sendTo(session: Session, message: UserMessage, now: boolean): Promise<void> {
  if (!isActive(session)) {
    try {
      await call("sessions.run", { target: { session: session.id }, message });
      return;
    } catch (thrown) {
      if (!failedWith(thrown, "session_busy")) throw thrown;
    }
  }
  deliverQueue(await call("queue.add", { session: session.id, message, now: now || session.status === "waiting" }));
}

/** The run may have ended just before its queue changed. */
export function deliverQueue(session: Session) {
  if (!isActive(session)) void attempt(() => carryOn(session.id));
}
