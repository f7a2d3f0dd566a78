/** A weight, and what to do if it is drawn. A null result means that it did not apply, and another is drawn. */
export type Option<T> = readonly [weight: number, make: () => T | null];

/** A seeded source of choices: a counter, scrambled by MurmurHash3's finaliser. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = scramble(scramble(seed | 0) + Math.floor(seed / 2 ** 32));
  }

  /** From 0 up to but excluding `limit`. */
  below(limit: number): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    return Math.floor(((scramble(this.state) >>> 0) / 2 ** 32) * limit);
  }

  /** Both ends included. */
  between(low: number, high: number): number {
    return low + this.below(high - low + 1);
  }

  chance(probability: number): boolean {
    return this.below(1 << 20) < probability * (1 << 20);
  }

  bits64(): bigint {
    return (BigInt(this.below(2 ** 32)) << 32n) | BigInt(this.below(2 ** 32));
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  pickOrNull<T>(items: readonly T[]): T | null {
    return items.length === 0 ? null : this.pick(items);
  }

  list<T>(low: number, high: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.between(low, high) }, (_, index) => make(index));
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.map(() => rest.splice(this.below(rest.length), 1)[0]);
  }

  /** At least one option with a weight must always apply. */
  choose<T>(...options: Option<T>[]): T {
    for (let total = options.reduce((sum, [weight]) => sum + weight, 0); total > 0; ) {
      let index = 0;
      for (let left = this.below(total); left >= options[index][0]; index++) left -= options[index][0];
      const [[weight, make]] = options.splice(index, 1);
      const result = make();
      if (result !== null) return result;
      total -= weight;
    }
    throw new Error("no option applied");
  }
}

function scramble(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}
