// Loads a component's code when it is first drawn. React's own `lazy` would hold it back for 300 ms.
import { type ComponentType, useEffect, useState } from "react";
import { attempt } from "../app/notice";

export function onDemand<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  let module: { default: ComponentType<Props> } | undefined;
  return function OnDemand(props: Props) {
    const [loaded, setLoaded] = useState(module);
    useEffect(() => {
      if (loaded) return;
      void attempt(async () => {
        module = await load();
        setLoaded(module);
      });
    }, [loaded]);
    return loaded && <loaded.default {...props} />;
  };
}
