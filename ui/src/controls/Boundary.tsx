// Keeps a fault in drawing one part from blanking the rest of the window.
import { Component, type ReactNode } from "react";
import type { TillerError } from "../generated/protocol";
import { toError } from "../host/requests";
import { ErrorNotice } from "./ErrorNotice";

type State = { error: TillerError | null };

export class Boundary extends Component<{ children: ReactNode }, State> {
  override state: State = { error: null };

  static getDerivedStateFromError(thrown: unknown): State {
    return { error: toError(thrown) };
  }

  override render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <div className="centered">
        <ErrorNotice error={error} onRetry={() => this.setState({ error: null })} />
      </div>
    );
  }
}
