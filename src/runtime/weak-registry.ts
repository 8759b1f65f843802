/** Gives one object for each key for as long as anybody holds it, and keeps none alive itself. */
export class WeakRegistry<Value extends object> {
  readonly #refs = new Map<string, WeakRef<Value>>();
  readonly #cleaner = new FinalizationRegistry<string>((key) => {
    if (!this.get(key)) this.#refs.delete(key);
  });

  get(key: string): Value | undefined {
    return this.#refs.get(key)?.deref();
  }

  set(key: string, value: Value): void {
    this.#refs.set(key, new WeakRef(value));
    this.#cleaner.register(value, key);
  }

  delete(key: string): void {
    this.#refs.delete(key);
  }

  values(): Value[] {
    return [...this.#refs.values()].flatMap((ref) => ref.deref() ?? []);
  }
}
