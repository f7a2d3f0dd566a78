/** The tables by which Windows finds a function's caller, for exceptions, debuggers and profilers. */
import { Bytes } from "../bytes.ts";
import type { ObjectCode, Procedure, Unwinding } from "../code.ts";
import { Label, RelocationKind, Section, type SectionContents } from "../sections.ts";
import { describeArm64 } from "./unwind-arm64.ts";
import { describeX64 } from "./unwind-x64.ts";

/** A range of a procedure, from its start, and the record that says how to unwind from there. */
export interface Fragment {
  readonly offset: number;
  /** Null if the record holds it. */
  readonly size: number | null;
  readonly record: Uint8Array;
}

export interface UnwindTables {
  /** `.pdata`, in the order of the code. Its `Absolute32` fields count from the image's base. */
  readonly entries: SectionContents;
  /** `.xdata`, which is `Section.Unwinding`. */
  readonly records: SectionContents;
}

const DESCRIBERS: Record<ObjectCode["processor"]["name"], (procedure: Procedure, unwinding: Unwinding) => Fragment[]> =
  {
    x86_64: describeX64,
    aarch64: describeArm64,
  };

export function unwindTables({ processor, procedures }: ObjectCode): UnwindTables {
  const [entries, records] = [new Bytes(), new Bytes()];
  const shared = new Map<string, Label>();
  const labelOf = (record: Uint8Array): Label => {
    const key = record.join();
    let label = shared.get(key);
    if (label === undefined) {
      label = Object.assign(new Label(Section.Unwinding), { offset: records.length });
      records.append(record);
      shared.set(key, label);
    }
    return label;
  };
  for (const procedure of procedures) {
    for (const { offset, size, record } of DESCRIBERS[processor.name](procedure, procedure.unwinding as Unwinding)) {
      entries.refer(RelocationKind.Absolute32, procedure.start, offset);
      if (size !== null) entries.refer(RelocationKind.Absolute32, procedure.start, offset + size);
      entries.refer(RelocationKind.Absolute32, labelOf(record));
    }
  }
  return { entries: entries.finish(4), records: records.finish(4) };
}
