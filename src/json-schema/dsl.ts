/**
 * Builds a JSON Schema and its TypeScript type from one expression, so that the two cannot drift apart. The compiler
 * imports only the types; the files in `schemas/` and the validators are generated.
 */

export interface Schema<Value> {
  readonly json: Readonly<Record<string, unknown>>;
  /** Never set: it only carries the type. */
  readonly value?: Value;
}

interface Optional<Value> extends Schema<Value> {
  readonly optional: true;
}

export type Infer<Described> = Described extends Schema<infer Value> ? Value : never;

type Properties = Readonly<Record<string, Schema<unknown>>>;
type OptionalKeys<Of> = { [Key in keyof Of]: Of[Key] extends { optional: true } ? Key : never }[keyof Of];
type Flat<Of> = { [Key in keyof Of]: Of[Key] };
type ObjectOf<Of> = Flat<
  { readonly [Key in Exclude<keyof Of, OptionalKeys<Of>>]: Infer<Of[Key]> } & {
    readonly [Key in OptionalKeys<Of>]?: Infer<Of[Key]>;
  }
>;

export const string: Schema<string> = { json: { type: "string" } };
export const boolean: Schema<boolean> = { json: { type: "boolean" } };
export const count: Schema<number> = { json: { type: "integer", minimum: 0 } };

export function matching<Text extends string = string>(pattern: RegExp): Schema<NoInfer<Text>> {
  return { json: { type: "string", pattern: pattern.source } };
}

export function oneOf<const Values extends readonly (string | number | boolean)[]>(
  ...values: Values
): Schema<Values[number]> {
  return { json: values.length === 1 ? { const: values[0] } : { enum: values } };
}

export function either<Left, Right>(left: Schema<Left>, right: Schema<Right>): Schema<Left | Right> {
  return { json: { anyOf: [left.json, right.json] } };
}

export function nullable<Value>(schema: Schema<Value>): Schema<Value | null> {
  return either<Value, null>(schema, { json: { type: "null" } });
}

export function optional<Value>({ json }: Schema<Value>): Optional<Value> {
  return { json, optional: true };
}

export function array<Value>({ json }: Schema<Value>): Schema<readonly Value[]> {
  return { json: { type: "array", items: json } };
}

/** It has these properties and no others. */
export function object<Of extends Properties>(properties: Of): Schema<ObjectOf<Of>> {
  return { json: { ...openObject(properties).json, additionalProperties: false } };
}

/** For what other people write, where a key of a later version must not be an error. */
export function openObject<Of extends Properties>(properties: Of): Schema<ObjectOf<Of>> {
  const entries = Object.entries(properties);
  return {
    json: {
      type: "object",
      properties: Object.fromEntries(entries.map(([key, schema]) => [key, schema.json])),
      required: entries.filter(([, schema]) => !("optional" in schema)).map(([key]) => key),
    },
  };
}

type Same<Left, Right> = [Left, Required<Left>] extends [Right, Required<Right>] ? true : false;

/** For a type that is declared elsewhere: `describes<T>()(schema)` compiles only if the schema's type is `T`. */
export function describes<Declared>() {
  return <Value>(
    schema: Schema<Value> & (Same<Value, Declared> & Same<Declared, Value> extends never ? never : unknown),
  ): Schema<Declared> => ({ json: schema.json });
}
