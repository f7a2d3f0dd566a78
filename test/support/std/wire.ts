// How the values of each Zero type travel between a test and `server.0`: the code for both ends.
import type { LibraryFunction } from "../../../scripts/library/catalogue.ts";

/** What a scratch buffer holds at first, so that no function can rely on zeros. */
const DIRT = 0xaa;

/** A generic function is tested with these arguments. */
const INSTANCE = { T: "i32", K: "u32", V: "i64" };

/** A type that travels as one word. */
interface Scalar {
  toWord(value): bigint;
  fromWord(word: bigint): unknown;
  /** A Zero expression for the value of a word. */
  receive(word: string): string;
  /** A Zero statement that adds a value to the reply. */
  send(value: string): string;
}

function integer(type: string, fromWord: (word: bigint) => unknown): Scalar {
  return {
    toWord: (value) => BigInt.asUintN(64, BigInt(value)),
    fromWord,
    receive: (word) => `${word} as ${type}`,
    send: (value) => `reply.word(${value} as u64)`,
  };
}

function float(type: string): Scalar {
  return {
    toWord: (value) => new BigUint64Array(new Float64Array([value]).buffer)[0],
    fromWord: (word) => new Float64Array(new BigUint64Array([word]).buffer)[0],
    receive: (word) => `wireFloat(${word}) as ${type}`,
    send: (value) => `reply.float(${value} as f64)`,
  };
}

const signed = (word: bigint) => BigInt.asIntN(64, word);

/** A `usize` as a test sees it: a number, unless that would not be exact. */
export const usize = (value: bigint) => (value <= Number.MAX_SAFE_INTEGER ? Number(value) : value);

const SCALARS: Record<string, Scalar> = {
  ...Object.fromEntries(
    ["u8", "u16", "u32", "i8", "i16", "i32", "char"].map((type) => [type, integer(type, (w) => Number(signed(w)))]),
  ),
  u64: integer("u64", (word) => word),
  i64: integer("i64", signed),
  usize: integer("usize", usize),
  f32: float("f32"),
  f64: float("f64"),
  Bool: { toWord: BigInt, fromWord: Boolean, receive: (word) => `${word} != 0`, send: (v) => `reply.flag(${v})` },
  Duration: {
    ...integer("i64", signed),
    receive: (word) => `std.time.ns(${word} as i64)`,
    send: (value) => `reply.word(std.time.asNs(${value}) as u64)`,
  },
};

const isText = (type: string) => /^(String|(Mut)?Span<u8>)$/.test(type);
const isMutable = (type: string) => type.startsWith("MutSpan<");
const itemOf = (type: string) => type.match(/^(?:Mut)?Span<(.*)>$/)?.[1] ?? "";
const payloadOf = (type: string) => type.match(/^Maybe<(.*)>$/)?.[1];
const travels = (type: string) => isText(type) || type in SCALARS || itemOf(type) in SCALARS;

export interface Endpoint {
  /** The callee, as Zero spells it. */
  path: string;
  params: string[];
  result: string;
}

/** Null if it lists errors, or if a value cannot travel. A test passes no `Fs`: the server makes one. */
export function endpoint(path: string, { params, result, raises }: LibraryFunction): Endpoint | null {
  const instance = (type: string) => type.replace(/\b[TKV]\b/g, (name) => INSTANCE[name]);
  const found = { path, params: params.map(({ type }) => instance(type)), result: instance(result) };
  const returns = found.result === "Void" || travels(payloadOf(found.result) ?? found.result);
  return returns && !raises.includes("[") && found.params.every((type) => type === "Fs" || travels(type))
    ? found
    : null;
}

const sent = ({ params }: Endpoint) => params.filter((type) => type !== "Fs");

/** The Zero source of `wireDispatch`. */
export function dispatcher(endpoints: Endpoint[]): string {
  const params = "request: MutSpan<u8>, scratch: MutSpan<u8>, reply: mutref<WireReply>";
  return [
    ...endpoints.flatMap((found, index) => [`fn wireCall${index}(${params}) -> Void raises {`, ...handler(found), "}"]),
    `fn wireDispatch(${params}) -> Void {`,
    "match wireWord(request, 0) {",
    ...endpoints.map((_, index) => `${index} { wireCall${index}(request, scratch, reply) }`),
    "_ { expect false }",
    "}",
    "}",
  ].join("\n");
}

function handler(found: Endpoint): string[] {
  const types = sent(found);
  let next = 0;
  const args = found.params.map((type) => (type === "Fs" ? "std.fs.host()" : `arg${next++}`));
  const call = `${found.path}(${args.join(", ")})`;
  return [
    ...(types.some((type) => itemOf(type) && !isText(type))
      ? ["var pool: FixedBufAlloc = std.mem.fixedBufAlloc(scratch)"]
      : []),
    ...types.flatMap((type, index) => receive(type, `arg${index}`, `wireWord(request, ${index + 1})`)),
    ...(found.result === "Void" ? [call] : [`let result: ${found.result} = ${call}`, ...send(found.result, "result")]),
    ...types.flatMap((type, index) => (isMutable(type) ? send(type, `arg${index}`) : [])),
  ];
}

function receive(type: string, name: string, word: string): string[] {
  if (type in SCALARS) return [`let ${name}: ${type} = ${SCALARS[type].receive(word)}`];
  const bytes = `wireBytes(request, ${word})`;
  if (isText(type)) return [`let ${name}: ${type} = ${bytes}`];
  const item = itemOf(type);
  const count = `std.mem.len(${bytes}) / 8`;
  return [
    `let ${name}Items: MutSpan<${item}> = check std.mem.allocItems<${item}>(pool, ${count}, ${SCALARS[item].receive("0_u64")})`,
    `for at in 0..${count} { ${name}Items[at] = ${SCALARS[item].receive(`wireWord(${bytes}, at)`)} }`,
    `let ${name}: ${type} = ${name}Items`,
  ];
}

function send(type: string, value: string): string[] {
  const payload = payloadOf(type);
  if (payload) return [`reply.flag(${value}.has)`, `if ${value}.has {`, ...send(payload, `${value}.value`), "}"];
  if (type in SCALARS) return [SCALARS[type].send(value)];
  if (isText(type)) return [`reply.text(${value})`];
  const count = `std.mem.len(${value})`;
  return [`reply.word(${count} as u64)`, `for at in 0..${count} { ${SCALARS[itemOf(type)].send(`${value}[at]`)} }`];
}

const wordsToBytes = (words: bigint[]) => Buffer.from(BigUint64Array.from(words).buffer);

export function encodeRequest(index: number, found: Endpoint, args): Buffer {
  const types = sent(found);
  if (args.length !== types.length) throw new Error(`${found.path} takes (${types.join(", ")})`);
  const contents: Uint8Array[] = [];
  let end = 8 * (1 + types.length);
  const words = types.map((type, at) => {
    if (type in SCALARS) return SCALARS[type].toWord(args[at]);
    const bytes = spanBytes(type, args[at]);
    contents.push(bytes);
    end += bytes.length;
    return (BigInt(end - bytes.length) << 32n) | BigInt(end);
  });
  return Buffer.concat([wordsToBytes([BigInt(end), BigInt(index), ...words]), ...contents]);
}

function spanBytes(type: string, value): Uint8Array {
  if (!isText(type)) return wordsToBytes(Array.from(value, (item) => SCALARS[itemOf(type)].toWord(item)));
  if (typeof value === "number" && isMutable(type)) return Buffer.alloc(value, DIRT);
  if (typeof value !== "string") return Buffer.from(value);
  const bytes = Buffer.from(value, "latin1");
  if (bytes.toString("latin1") !== value) throw new Error(`not one character per byte: ${value}`);
  return bytes;
}

/** Gives the result, and brings the arrays and buffers among `args` up to date. */
export function decodeReply(reply: Buffer, found: Endpoint, args): unknown {
  let at = 0;
  const take = (length: number) => {
    at += length;
    return reply.subarray(at - length, at);
  };
  const word = () => take(8).readBigUInt64LE();
  const read = (type: string) => {
    const payload = payloadOf(type);
    if (payload) return word() ? read(payload) : null;
    if (type in SCALARS) return SCALARS[type].fromWord(word());
    const length = Number(word());
    return isText(type) ? take(length).toString("latin1") : Array.from({ length }, () => read(itemOf(type)));
  };
  const result = found.result === "Void" ? undefined : read(found.result);
  sent(found).forEach((type, index) => {
    if (!isMutable(type)) return;
    const items = read(type);
    if (typeof args[index] === "object")
      Object.assign(args[index], isText(type) ? Buffer.from(items, "latin1") : items);
  });
  return result;
}
