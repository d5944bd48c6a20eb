/** What Emscripten makes of runtime/hosts/web. */
export default function load(options: {
  wasmBinary: ArrayBuffer | Uint8Array;
}): Promise<Record<string, (...given: unknown[]) => Record<string, never>>>;
