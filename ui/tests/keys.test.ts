import { expect, test } from "vitest";
import { pressed, submits } from "../src/controls/keys";

const key = (init: KeyboardEventInit) => new KeyboardEvent("keydown", init);

test("Enter sends, and Shift Enter makes a new line", () => {
  expect(submits(key({ key: "Enter" }))).toBe(true);
  expect(submits(key({ key: "Enter", shiftKey: true }))).toBe(false);
});

test("the Enter that confirms a composition never sends", () => {
  expect(submits(key({ key: "Enter", isComposing: true }))).toBe(false);
  expect(submits(key({ key: "Enter", keyCode: 229 }))).toBe(false);
});

test("Alt Y follows the letter on a Latin layout and the position on others", () => {
  expect(pressed(key({ key: "y", code: "KeyZ", altKey: true }), "alt", "y")).toBe(true);
  expect(pressed(key({ key: "z", code: "KeyY", altKey: true }), "alt", "y")).toBe(false);
  expect(pressed(key({ key: "н", code: "KeyY", altKey: true }), "alt", "y")).toBe(true);
});

test.each([
  {},
  { key: "Enter", code: "Enter", altKey: true },
  { altKey: true, ctrlKey: true },
  { altKey: true, repeat: true },
])("typing, AltGr or a held key cannot approve: %o", (init) => {
  expect(pressed(key({ key: "y", code: "KeyY", ...init }), "alt", "y")).toBe(false);
});
