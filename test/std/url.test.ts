import fc from "fast-check";
import { expect, test } from "vitest";
import { ANY_TEXT, forAll, madeOf } from "../support/random.ts";
import { latin1, testTextModule } from "../support/std/text.ts";

const percent = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
const plus = (text: string) => percent(text).replaceAll("%20", "+");

testTextModule("url", (url) => {
  test("percent-encoding agrees with encodeURIComponent, and keeps only what is unreserved", () => {
    forAll(ANY_TEXT, (text) => {
      expect(url.percentEncode(text)).toBe(percent(text));
      expect(url.queryEscape(text)).toBe(plus(text));
      expect(url.percentDecode(encodeURI(text))).toBe(text);
      expect(url.queryUnescape(plus(text))).toBe(text);
    });
    expect(url.percentDecode("%ff%0a+")).toEqual(latin1("\xff\n+"));
  });

  test.each(["%", "a%4", "%4g", "%+1"])("%j does not decode", (text) => {
    expect([url.percentDecode(text), url.queryUnescape(text)]).toEqual([null, null]);
  });

  test("the parts are those of RFC 3986, appendix B", () => {
    const grammar = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/;
    const holds = (address: string) => {
      const parts = [url.scheme(address), url.authority(address), url.path(address), url.query(address)];
      expect([...parts, url.fragment(address)]).toEqual(
        (address.match(grammar) ?? []).slice(1).map((part) => part ?? null),
      );
    };
    forAll(madeOf([..."a1+:/?#@", "//", "web://"], 8), holds, 400);
  });

  test.each([
    "https://example.com",
    "https://user:p@ss@example.com:8080/a:b@c",
    "http://[2001:db8::1]:80/",
    "http://192.0.2.1?q=@x",
  ])("the host of %s is URL's", (address) => {
    expect(url.host(address)).toBe(new URL(address).hostname);
  });

  test.each(["mailto:a@example.com", "file:///a", "http://:80", "http://[::", "http://[::]x"])(
    "%s has no host",
    (address) => {
      expect(url.host(address)).toBe(null);
    },
  );

  test("parameters are found as URLSearchParams finds them", () => {
    const queries = madeOf(["a", "b", "%61", "+", "%26", "=", "&", "&a="], 8);
    forAll(fc.tuple(queries, fc.constantFrom("a", "b", "a b", "&", "")), ([query, key]) => {
      const value = new URLSearchParams(query).get(key);
      expect([url.queryValueDecoded(query, key), url.formValue(query, key)]).toEqual([value, value]);
    });
  });

  test("a raw lookup decodes neither key nor value", () => {
    const query = "%61=1&ab=2&a=x%20y=z&a=4&flag";
    expect(["a", "%61", "flag", "b"].map((key) => url.queryValue(query, key))).toEqual(["x%20y=z", "1", "", null]);
  });

  test("URLSearchParams reads what is written", () => {
    forAll(fc.tuple(ANY_TEXT, ANY_TEXT), ([key, value]) => {
      const form = url.appendFormField(url.writeQueryParam(key, value), url.writeFormField(value, key));
      expect([...new URLSearchParams(form as string)].flat()).toEqual([key, value, value, key]);
    });
    expect(url.appendFormField("", "a=1")).toBe("a=1");
  });

  test.each([
    ["/p", "/p?q=1"],
    ["/p?", "/p?q=1"],
    ["/p?a=1", "/p?a=1&q=1"],
    ["/p?a=1&", "/p?a=1&q=1"],
    ["/p#f?x", "/p?q=1#f?x"],
  ])("a query is appended to %s", (address, result) => {
    expect(url.appendQuery(address, "q=1")).toBe(result);
    expect(url.appendQuery(address, "")).toBe(address);
  });

  test("URLs are built from parts", () => {
    const paths = ["a", "/a", ""].map((path) => url.writeUrl("https", "example.com", path));
    expect(paths).toEqual(["https://example.com/a", "https://example.com/a", "https://example.com"]);
    expect([url.writeUrl("", "example.com", "/"), url.writeUrl("https", "", "/")]).toEqual([null, null]);
    expect([url.appendFragment("/p?q", "new"), url.appendFragment("/p#old", "new")]).toEqual(["/p?q#new", "/p#new"]);
  });
});
