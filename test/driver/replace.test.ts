import { expect, test, vi } from "vitest";
import { retryWhileInUse } from "../../src/driver/output/replace.ts";

const failing = (code: string) => () => {
  throw Object.assign(new Error(code), { code });
};

test("a rename is tried again while its file is in use", () => {
  const rename = vi.fn().mockImplementationOnce(failing("EBUSY")).mockImplementationOnce(failing("EPERM"));
  retryWhileInUse(rename);
  expect(rename).toHaveBeenCalledTimes(3);
});

test("but not for ever, and not after any other failure", () => {
  expect(() => retryWhileInUse(failing("EBUSY"))).toThrow("EBUSY");
  const rename = vi.fn(failing("ENOSPC"));
  expect(() => retryWhileInUse(rename)).toThrow("ENOSPC");
  expect(rename).toHaveBeenCalledTimes(1);
});
