import fc from "fast-check";
import { expect, test } from "vitest";
import { ascending, I32, I64 } from "../support/std/values.ts";
import { expectExactFit, expectSame, sample, testModule } from "../support/std.ts";

const [US, MS, SECOND] = [10n ** 3n, 10n ** 6n, 10n ** 9n];

const nearest = (value: bigint, { min, max } = I64) => [min, value, max].sort(ascending)[1];
const floor = (value: bigint, unit: bigint) => value / unit - (value % unit < 0n ? 1n : 0n);
const distance = (a: bigint, b: bigint) => nearest(a < b ? b - a : a - b);
const durations = (count: number) => sample(fc.tuple(...Array(count).fill(I64.values)), 100);
const pad = (value: number) => `${value}`.padStart(2, "0");

const MODELS = {
  asNs: (value) => value,
  asUsFloor: (value) => floor(value, US),
  asMsFloor: (value) => Number(nearest(floor(value, MS), I32)),
  asSecondsFloor: (value) => floor(value, SECOND),
  isZero: (value) => value === 0n,
  abs: (value) => distance(0n, value),
  lessThan: (a, b) => a < b,
  add: (a, b) => nearest(a + b),
  sub: (a, b) => nearest(a - b),
  min: (a, b) => [a, b].sort(ascending)[0],
  max: (a, b) => [a, b].sort(ascending)[1],
  between: distance,
  clamp: (value, low, high) => [value, low, high].sort(ascending)[1],
  deadlineAfter: (start, timeout) => nearest(start + timeout),
  deadlineExpired: (deadline, now) => now >= deadline,
  remainingUntil: (deadline, now) => (now < deadline ? distance(now, deadline) : 0n),
  hasElapsed: (start, now, timeout) => now - start >= timeout,
};

testModule("time", (time) => {
  test.each([
    ["ns", 1n, I64],
    ["us", US, I64],
    ["ms", MS, I32],
    ["seconds", SECOND, I32],
    ["minutes", 60n * SECOND, I32],
    ["hours", 3600n * SECOND, I32],
  ])("%s makes the nearest duration that fits", (name, unit, { values }) => {
    expectSame(time[name], (count) => nearest(BigInt(count) * unit), sample(fc.tuple(values), 50));
  });

  test.each(Object.entries(MODELS))("%s never wraps", (name, model) => {
    expectSame(time[name], model, [Array(model.length).fill(time.zero()), ...durations(model.length)]);
  });

  test("writes a duration, rounded down", () => {
    expectExactFit((size) => time.writeDurationNs(size, I64.min), "-9223372036854775808ns");
    expectExactFit((size) => time.writeDurationMs(size, 1250n * MS + 999_999n), "1250ms");
    expectExactFit((size) => time.writeDurationSeconds(size, -1n), "-1s");
  });

  test("reads the clocks, and sleeps for at least the time asked", () => {
    const before = { wall: Math.floor(Date.now() / 1000), monotonic: time.monotonic() };
    expect([time.sleep(3n * MS), time.sleep(0n), time.sleep(I64.min)]).toEqual([true, true, true]);
    expect(time.monotonic() - before.monotonic).toBeGreaterThanOrEqual(3n * MS);
    expect(time.wallSeconds()).toBeGreaterThanOrEqual(before.wall);
    expect(time.wallSeconds()).toBeLessThanOrEqual(Date.now() / 1000);
  });

  test("has the calendar of Date", () => {
    const days = (year, month) => (month < 1 || month > 12 ? 0 : new Date(Date.UTC(year, month, 0)).getUTCDate());
    const years = [1600, 1900, 2000, 2023, 2024, 2100];
    expectSame(
      time.isLeapYear,
      (year) => days(year, 2) === 29,
      years.map((year) => [year]),
    );
    expectSame(
      time.daysInMonth,
      days,
      years.flatMap((year) => Array.from({ length: 14 }, (_, month) => [year, month])),
    );
  });

  test("reads a timestamp as Date does", () => {
    const instants = fc.date({ min: new Date("0000-01-01Z"), max: new Date("9999-12-31Z"), noInvalidDate: true });
    const numeric = fc.tuple(fc.constantFrom("+", "-"), fc.nat(23), fc.nat(59));
    const zones = fc.oneof(
      fc.constant("Z"),
      numeric.map(([sign, hours, minutes]) => `${sign}${pad(hours)}:${pad(minutes)}`),
    );
    for (const [instant, zone] of sample(fc.tuple(instants, zones))) {
      const text = instant.toISOString().replace("Z", zone);
      expect(time.parseRfc3339DateTimeOr(text, 1n), text).toBe(BigInt(Math.floor(Date.parse(text) / 1000)));
    }
  });

  test("a date must exist", () => {
    const valid = ["2024-02-29", "0000-01-01", "9999-12-31"];
    const invalid = ["2023-02-29", "2024-04-31", "2024-00-10", "2024-13-01", "2024-01-00", "2024-1-01", "2024/01/01"];
    const texts = [...valid, ...invalid, "", "2024-01-011", "+024-01-01", "2024-01-0:"];
    expect(texts.filter((text) => time.isRfc3339Date(text))).toEqual(valid);
  });

  test("a time needs an offset, and has second 60 only at the end of a day in UTC", () => {
    const valid = ["00:00:00Z", "23:59:59.000000000001z", "23:59:60Z", "00:29:60+00:30", "15:59:60.5-08:00"];
    const outOfRange = ["24:00:00Z", "12:60:00Z", "23:59:61Z", "23:59:60-01:00", "12:00:00+24:00", "12:00:00+01:60"];
    const malformed = [
      "",
      "12:00:00",
      "12:00:00.5",
      "12:00:00.Z",
      "12:00Z",
      "12:00:00+0100",
      "12:00:00Z ",
      "1a:00:00Z",
    ];
    expect([...valid, ...outOfRange, ...malformed].filter((text) => time.isRfc3339Time(text))).toEqual(valid);
  });

  test("a date and a time are joined by T", () => {
    const valid = ["2016-12-31T23:59:60Z", "2016-12-31t23:59:59z"];
    const invalid = ["2016-12-31 23:59:59Z", "2016-12-31T", "2016-12-31", "2016-12-32T00:00:00Z"];
    expect([...valid, ...invalid].filter((text) => time.isRfc3339DateTime(text))).toEqual(valid);
    expect(valid.map((text) => time.parseRfc3339DateTimeOr(text, -1n))).toEqual([1483228799n, 1483228799n]);
    expect(invalid.map((text) => time.parseRfc3339DateTimeOr(text, -1n))).toEqual([-1n, -1n, -1n, -1n]);
  });
});
