// What runs in a worker thread to read a large body, or to write one as protobuf.
import type { MessagePort } from 'node:worker_threads';
import { readGrpcMessage, writeGrpcMessage } from '../a2a/bindings/grpc.js';
import { writeFrame } from '../a2a/bindings/grpc-frames.js';
import { type Bounds, parseJson } from '../a2a/json.js';
import { sendPatches, takeContent } from '../a2a/large/patches.js';
import type { Payload, PayloadType, Version } from '../a2a/protocol.js';
import { collectingGarbage } from '../collect-garbage.js';
import { holdsTooMuch } from '../refusal.js';
import { type SentRefusal, sendRefusal } from '../workers.js';
import { decodeUtf8 } from './inbound/encoding.js';

interface Reading {
  readonly bytes: Uint8Array;
  readonly bounds: Bounds;
  /** The port takes the number of values, and nothing is built until this says 1 for room, or -1 for none. */
  readonly verdict: Int32Array;
  /** Absent for JSON. */
  readonly grpc?: { readonly type: PayloadType; readonly version: Version };
}

interface Encoding {
  readonly encode: Pick<Payload, 'type' | 'dialect'> & { readonly version: Version };
}

/** The port takes back the value that was read, or brings the one to encode. */
export type Job = (Reading | Encoding) & { readonly port: MessagePort };

export interface Outcome {
  readonly frame?: SharedArrayBuffer;
  readonly refusal?: SentRefusal;
}

export default collectingGarbage(work);

async function work(job: Job): Promise<Outcome> {
  try {
    if ('encode' in job) return { frame: await encode(job, job.port) };
    const { bytes, bounds, grpc, port, verdict } = job;
    const admit = (values: number) => {
      port.postMessage(values);
      Atomics.wait(verdict, 0, 0);
      if (Atomics.load(verdict, 0) < 0) throw holdsTooMuch();
    };
    const json = grpc
      ? readGrpcMessage(grpc.type, grpc.version, Buffer.from(bytes.buffer), bounds, admit).body
      : parseJson(decodeUtf8(bytes), bounds, admit);
    await sendPatches(port, [], [json]);
    return {};
  } catch (error) {
    return { refusal: sendRefusal(error) };
  }
}

/** Shared memory reaches the main thread with no copy. */
async function encode({ encode: { type, dialect, version } }: Encoding, port: MessagePort): Promise<SharedArrayBuffer> {
  const [body = null] = await takeContent(port);
  const frame = writeFrame(writeGrpcMessage({ type, dialect, body }, version));
  const shared = new SharedArrayBuffer(frame.length);
  frame.copy(Buffer.from(shared));
  return shared;
}
