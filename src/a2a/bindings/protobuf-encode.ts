/** JSON to protobuf. A field that the schema lacks is dropped; a value that does not fit its field is refused. */
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { ambiguous } from '../ambiguity.js';
import { ExactNumber, isObject, type Json, type JsonObject } from '../json.js';
import { isStateName, readState, STATES } from '../states.js';
import type { ProtoField, ProtoSchema } from './protobuf-schema.js';

/** The time to the second, its fraction and its zone. One with no zone is UTC. */
const TIMESTAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)?$/;

function asInt(value: Json): number | undefined {
  const numeric = typeof value === 'number' || value instanceof ExactNumber || (typeof value === 'string' && value);
  const number = numeric ? Number(String(value)) : Number.NaN;
  return number === (number | 0) ? number : undefined;
}

class Encoder {
  readonly writer = new BinaryWriter();
  readonly #schema: ProtoSchema;

  constructor(schema: ProtoSchema) {
    this.#schema = schema;
  }

  message(type: string, object: JsonObject): void {
    let empty = true;
    for (const field of this.#schema.messages.get(type)?.values() ?? []) {
      const value = field.spellings.map((key) => object[key]).find((given) => given !== undefined);
      // A null is an absent field, but for the data of a part that has no other content.
      if (value === undefined || (value === null && !(field.type === 'Value' && empty))) continue;
      if (!this.#field(field, value)) throw ambiguous(field.spellings[0], 'has a value that gRPC cannot carry');
      empty = false;
    }
  }

  /** Like the methods below, says whether the value fits. */
  #field({ number, type, holds }: ProtoField, value: Json): boolean {
    if (holds === 'one') return this.#value(number, type, value);
    if (holds === 'list') return Array.isArray(value) && value.every((item) => this.#value(number, type, item));
    return this.#map(number, type, value);
  }

  #map(number: number, type: string, value: Json): boolean {
    if (!isObject(value)) return false;
    return Object.entries(value).every(([key, item]) =>
      this.#nested(number, () => this.#value(1, 'string', key) && this.#value(2, type, item)),
    );
  }

  #value(number: number, type: string, value: Json): boolean {
    if (type === 'string' || type === 'bytes') {
      if (typeof value !== 'string') return false;
      this.writer.tag(number, WireType.LengthDelimited).bytes(Buffer.from(value, type === 'bytes' ? 'base64' : 'utf8'));
      return true;
    }
    if (type === 'int') return this.#int(number, asInt(value));
    if (type === 'bool') return this.#int(number, typeof value === 'boolean' ? Number(value) : undefined);
    if (type === 'Timestamp') return this.#nested(number, () => this.#timestamp(value));
    if (type === 'Struct') return this.#nested(number, () => this.#map(1, 'Value', value));
    if (type === 'Value') return this.#nested(number, () => this.#anyValue(value));
    const names = this.#schema.enums.get(type);
    if (names) return this.#enum(number, type, names, value);
    if (!isObject(value)) return false;
    return this.#nested(number, () => {
      this.message(type, value);
      return true;
    });
  }

  #enum(number: number, type: string, names: readonly string[], value: Json): boolean {
    if (typeof value !== 'string') return this.#int(number, asInt(value));
    const index = type === 'TaskState' && isStateName(value) ? STATES.indexOf(readState(value)) : names.indexOf(value);
    return this.#int(number, index < 0 ? asInt(value) : index);
  }

  #int(number: number, value: number | undefined): boolean {
    if (value !== undefined) this.writer.tag(number, WireType.Varint).int64(value);
    return value !== undefined;
  }

  #timestamp(value: Json): boolean {
    const [, time, fraction = '', zone = 'Z'] = (typeof value === 'string' && TIMESTAMP.exec(value)) || [];
    const seconds = Date.parse(`${time}${zone}`) / 1000;
    return Number.isInteger(seconds) && this.#int(1, seconds) && this.#int(2, Number(fraction.padEnd(9, '0')));
  }

  #anyValue(value: Json): boolean {
    if (value === null) return this.#int(1, 0);
    if (typeof value === 'string') return this.#value(3, 'string', value);
    if (typeof value === 'boolean') return this.#value(4, 'bool', value);
    if (isObject(value)) return this.#value(5, 'Struct', value);
    if (Array.isArray(value)) return this.#nested(6, () => value.every((item) => this.#value(1, 'Value', item)));
    const double = Number(String(value));
    this.writer.tag(2, WireType.Bit64).double(double);
    return Number.isFinite(double);
  }

  #nested(number: number, write: () => boolean): boolean {
    this.writer.tag(number, WireType.LengthDelimited).fork();
    const fits = write();
    this.writer.join();
    return fits;
  }
}

export function encodeProtobuf(schema: ProtoSchema, type: string, object: JsonObject): Buffer {
  const encoder = new Encoder(schema);
  encoder.message(type, object);
  const bytes = encoder.writer.finish();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
