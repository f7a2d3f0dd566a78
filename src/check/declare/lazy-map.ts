/** A map in which a value may be made when it is first asked for. Only `get` and `values` make any. */
export class LazyMap<Value> extends Map<string, Value> {
  private readonly makers = new Map<string, () => void>();

  /** `make` sets the key's value. */
  defer(key: string, make: () => void): void {
    this.makers.set(key, make);
    // This holds the key's place in the order.
    this.set(key, undefined as Value);
  }

  override get(key: string): Value | undefined {
    const make = this.makers.get(key);
    if (make !== undefined) {
      this.makers.delete(key);
      make();
    }
    return super.get(key);
  }

  override values(): ReturnType<Map<string, Value>["values"]> {
    for (const key of this.makers.keys()) this.get(key);
    return super.values();
  }
}
