// Gathers a burst of events into one piece of work.

export class Timer {
  private waiting: NodeJS.Timeout | undefined;
  private due = Infinity;

  constructor(private readonly work: () => void) {}

  /** Has the work done within this time. Further calls can bring it forward, but never put it off. */
  within(ms: number): void {
    const due = performance.now() + ms;
    if (due >= this.due) return;
    clearTimeout(this.waiting);
    this.due = due;
    this.waiting = setTimeout(() => {
      this.due = Infinity;
      this.work();
    }, ms);
  }

  dispose(): void {
    clearTimeout(this.waiting);
  }
}
