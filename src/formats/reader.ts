// A reader opens a value into texts with their labels and into further values, and writes edits back. What it gives is
// opened in its turn, so a reader knows one format and nothing of what that format holds, or is held in.
import type { Json } from '../a2a/json.js';
import type { Span } from '../detect/finding.js';
import type { Decoded } from './offsets.js';

export const REMOVED = '[REMOVED]';

export interface Text {
  readonly text: string;
  /** What it is declared to be. Without it, the text itself shows what it is. */
  readonly form?: 'url' | 'csv' | 'number';
  /** The JSON key that holds it. Detectors read it as the words before the value. */
  readonly field?: string;
  /** Its column's heading, or the name beside it. Each counts as a key, for paths too. `Headings` gives a table's. */
  readonly labels?: readonly string[];
  /** The offsets at which pieces meet that were sent apart. A recipient may read them joined, or each alone. */
  readonly seams?: readonly number[];
  /** The keys that lead to it through the JSON around it, so that a path can go on into the JSON that it holds. */
  readonly keys?: () => readonly (string | number)[];
}

/** A text inside another, such as a JSON string or a table's cell. */
export interface InnerText extends Text {
  /** Where it is written in the outer text. */
  readonly start: number;
  /** Absent if it is written as it reads. */
  readonly decoded?: Decoded;
  /** How other text must be written in it. Absent, as it is. */
  readonly write?: (text: string) => string;
  /** It is a JSON number, which can only be replaced whole. */
  readonly end?: number;
}

/** A stretch of a text that holds values with their names, such as an SQL `INSERT`. A stream must not cut it. */
export interface Construct extends Span {
  readonly texts: readonly InnerText[];
  /** More text could add to it. */
  readonly isOpen: boolean;
}

/** A file that is written in a text, as base64 is. */
export interface EmbeddedFile extends Span, FileName {
  readonly bytes: Buffer;
  /** What stands in its place if it is removed. */
  readonly gap: string;
  /** How other bytes are written in its place. */
  encode(bytes: Buffer): string;
}

export interface Edit extends Span {
  readonly text: string;
  /** Taken in place of `text` where the edit covers a whole JSON value. */
  readonly value?: Json;
}

/** A name and a type are only the sender's word. */
export interface FileName {
  readonly filename?: string;
  readonly mediaType?: string;
}

export interface FileContent extends FileName {
  readonly bytes: Buffer;
}

/** A piece that may say something and cannot be read, such as a scanned page. The flow's `opaque` decides on it. */
export interface Unreadable {
  readonly unreadable: true;
}

/** A file inside a file is offered to every reader, and is unreadable if none opens it. */
export type Piece = Pick<Text, 'text' | 'form' | 'labels'> | FileContent | Unreadable;

export type Change =
  /** For a text. The edits are in order, and do not overlap. */
  | { readonly edits: readonly Edit[] }
  /** For a file: its new content. */
  | { readonly bytes: Buffer }
  /** For a piece or a file that is unreadable, under `opaque: remove`. */
  | { readonly removed: true };

export interface OpenedFile {
  readonly pieces: readonly Piece[];
  /**
   * The file with these changes, which are keyed by the index of their piece. It is called at most once, and not at
   * all if nothing changed, so an opened file must hold nothing that needs closing.
   *
   * `undefined` says that the changes cannot be made. The file then never passes: it is removed if something in it was
   * to be removed, and refused otherwise.
   */
  write(changes: ReadonlyMap<number, Change>): Buffer | undefined | Promise<Buffer | undefined>;
}

/** Shared by a file and all the files inside it. */
export interface Unpacking {
  /** A reader that decompresses adds to this, and refuses with `TOO_LARGE` past its limit. */
  bytes: number;
}

/** Opens bytes. The readers that a flow switches on (`Editor.readers`) are asked about every file that is not plain text. */
export interface FileReader {
  /**
   * `undefined` is for a file of another format, and for one that is encrypted or damaged. If no reader opens a file,
   * it follows `opaque`. A `Refusal` that is thrown refuses the call.
   */
  open(file: FileContent, unpacking: Unpacking): OpenedFile | undefined | Promise<OpenedFile | undefined>;
}
