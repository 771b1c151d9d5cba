import { expect, test } from "vitest";
import { en } from "../src/i18n/en";
import { zhCN } from "../src/i18n/zh-CN";

/** Each key with the values that its text takes. Chinese has no singular forms. */
function shape(catalogue: object, prefix = ""): string[] {
  return Object.entries(catalogue).flatMap(([key, value]) => {
    if (typeof value !== "string") return shape(value, `${prefix}${key}.`);
    expect(value, prefix + key).not.toBe("");
    return key.endsWith("_one") ? [] : `${prefix}${key} ${value.match(/{{\w+}}/g)?.sort() ?? ""}`;
  });
}

test("English and Chinese have the same keys and take the same values", () => {
  expect(shape(zhCN).sort()).toEqual(shape(en).sort());
});
