// Tests a profile against its server. A result stands only for the very draft that earned it.
import { useState } from "react";
import type { ModelDraft, ModelTest } from "../generated/protocol";
import { call } from "../host";
import { toError } from "../host/requests";

export function useModelTest(draft: ModelDraft) {
  const [last, setLast] = useState<{ draft: string; test: ModelTest }>();
  const [testing, setTesting] = useState(false);
  const encoded = JSON.stringify(draft);
  const runTest = async (): Promise<ModelTest> => {
    setTesting(true);
    const test = await call("models.test", draft).catch((thrown) => ({
      proven: [],
      error: toError(thrown),
      first_output_ms: null,
      tokens_per_second: null,
    }));
    setLast({ draft: encoded, test });
    setTesting(false);
    return test;
  };
  return { test: last?.draft === encoded ? last.test : undefined, testing, runTest };
}
