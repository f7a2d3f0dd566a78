/** How an explanation is written down. A test runs every example, so each is whole. */

export interface Examples {
  readonly bad: string;
  readonly good: string;
}

export type Alternatives = readonly [bad: string, good: string];

export interface ExplanationEntry {
  readonly title: string;
  /** When the error is reported. */
  readonly summary: string;
  /** The reason for the rule. */
  readonly why: string;
  readonly examples: Examples;
}

export function entry(title: string, summary: string, why: string, examples: Examples): ExplanationEntry {
  return { title, summary, why, examples };
}

/**
 * Both examples from one text, in which each substitution is a choice. The text starts on its second line and
 * loses that line's indentation. A line that a substitution leaves empty is dropped.
 * An example is a program, or else files that each follow a line `--- PATH`, and then commands that follow `$ `.
 */
export function example(parts: TemplateStringsArray, ...choices: readonly Alternatives[]): Examples {
  const indent = /^\n( *)/.exec(parts[0])?.[1] ?? "";
  const pieces = parts.raw.map((part) => part.replaceAll(`\n${indent}`, "\n"));
  const version = (side: 0 | 1): string => {
    const text = String.raw({ raw: pieces }, ...choices.map((choice) => choice[side]));
    return `${text.replace(/\n +(?=\n)/g, "").trim()}\n`;
  };
  return { bad: version(0), good: version(1) };
}

/** Like `example`, for statements: they go into a `main`, after the declarations that precede a line `main:`. */
export function program(...template: Parameters<typeof example>): Examples {
  const complete = (text: string): string => {
    const [declarations, body] = text.includes("main:\n") ? text.split("main:\n") : ["", text];
    const statements = body.replace(/^(?=.)/gm, "    ");
    return `${declarations && `${declarations.trimEnd()}\n\n`}pub fn main() -> Void {\n${statements}}\n`;
  };
  const { bad, good } = example(...template);
  return { bad: complete(bad), good: complete(good) };
}
