// The runtime's own client, in WebAssembly.
import { ArgumentError, errorsByName, LutsmithError, Raised } from "./errors.js";
import { nodeModule } from "./host.js";
import load from "./native.js";

const address = new URL("./native.wasm", import.meta.url);
const wasmBinary =
  nodeModule("fs")?.readFileSync(address) ?? (await (await fetch(address)).arrayBuffer());
const native = await load({ wasmBinary });

/**
 * @param {string} name A function of runtime/hosts/web/Module.cpp.
 * @param {unknown[]} given
 * @returns {any}
 */
export function call(name, ...given) {
  const { value, error, message, kind, place } = native[name](...given);
  if (error === "Raised") throw new Raised(message, kind, place);
  if (error) throw new (errorsByName.get(error) ?? LutsmithError)(message);
  return value;
}

/**
 * @param {unknown} file
 * @param {string} what
 * @returns {import("./types.js").Bytes}
 */
export function asBytes(file, what) {
  if (file instanceof ArrayBuffer) return new Uint8Array(file);
  if (file instanceof Uint8Array) return /** @type {import("./types.js").Bytes} */ (file);
  throw new ArgumentError(`${what} must be the bytes of a file, as a Uint8Array`);
}

/**
 * @param {unknown} files One file, or an array of them.
 * @param {string} what
 */
export function joined(files, what) {
  const parts = [files].flat().map((file) => asBytes(file, what));
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** @param {Uint8Array} bytes */
export function hexadecimal(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {Uint8Array} file A key or a value. */
export function keySetOf(file) {
  return hexadecimal(file.subarray(16, 32));
}
