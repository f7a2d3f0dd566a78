/** What an example, a link and a saved edit each hold. */

export interface Program {
  readonly source: string;
  /** As typed, in one line. */
  readonly args: string;
  readonly input: string;
}

export interface Titled extends Program {
  readonly title: string;
}

/** Throws unless the JSON is that of a program. Other fields are dropped. */
export function parseProgram(json: string): Program {
  const { source, args, input } = JSON.parse(json);
  if (![source, args, input].every((field) => typeof field === "string")) throw new Error("it is no program");
  return { source, args, input };
}
