// Asks an endpoint for its models. It does so only when told to, so a key never goes to a half-typed address.
import { useRef, useState } from "react";
import type { ModelDraft, OfferedModel, TillerError } from "../generated/protocol";
import { call } from "../host";
import { toError } from "../host/requests";

export type Discovery = { asking?: boolean; offers?: OfferedModel[]; error?: TillerError };

export function useDiscovery(draft: ModelDraft, ready: boolean): [Discovery, () => void] {
  const { protocol, base_url, headers } = draft.profile;
  const endpoint = JSON.stringify([protocol, base_url, headers, draft.key]);
  const [state, setState] = useState<Discovery & { endpoint?: string }>({});
  const asked = useRef<string>(undefined);
  const discover = () => {
    if (!ready || (asked.current === endpoint && !state.error)) return;
    asked.current = endpoint;
    setState({ endpoint, asking: true });
    const settle = (found: Discovery) => asked.current === endpoint && setState({ endpoint, ...found });
    call("models.discover", draft).then(
      (offers) => settle({ offers }),
      (thrown) => settle({ error: toError(thrown) }),
    );
  };
  return [state.endpoint === endpoint ? state : {}, discover];
}
