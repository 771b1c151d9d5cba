// The size of text. It suits a screen rather than a user, so the window or browser keeps it, not the host.
import { create } from "zustand";
import { persist } from "zustand/middleware";

export const TEXT_SIZES = ["small", "normal", "large", "larger"] as const;
type TextSize = { size: (typeof TEXT_SIZES)[number] };

export const useTextSize = create<TextSize>()(persist((): TextSize => ({ size: "normal" }), { name: "text-size" }));

export function followTextSize() {
  const apply = ({ size }: TextSize) => {
    document.documentElement.dataset.textSize = size;
  };
  apply(useTextSize.getState());
  useTextSize.subscribe(apply);
}
