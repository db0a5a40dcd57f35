/** One thing that a rule did to a message, as the audit log records it: a place and a count, never a value. */
export interface Change {
  /** `mask`, `remove`, `hash`, `token`, `restore`, `downscope`, `reference`, `learn`, `summary` and so on. */
  readonly action: string;
  /** The detector that matched, or the sort of thing that was acted on: `email`, `metadata`, `part`. */
  readonly kind: string;
  /** Where in the payload: `message.parts[0].text`. */
  readonly path: string;
  readonly count: number;
  readonly rule?: string;
}
