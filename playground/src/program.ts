/** What an example, a link and a saved edit each hold. */

export interface SavedProgram {
  readonly source: string;
  /** As typed, in one line. */
  readonly args: string;
  readonly input: string;
}

export interface TitledProgram extends SavedProgram {
  readonly title: string;
}

/** Throws unless the JSON is that of a program. Other fields are dropped. */
export function parseProgram(json: string): SavedProgram {
  const { source, args, input } = JSON.parse(json);
  if (![source, args, input].every((field) => typeof field === "string")) throw new Error("it is no program");
  return { source, args, input };
}
