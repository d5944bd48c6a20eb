/**
 * A file of Lutsmith's, or several end to end.
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 */

/**
 * Numbers. The ends of their range count steps of 2^-fractionBits.
 * @typedef {object} NumberType
 * @property {"boolean" | "integer" | "fixed"} kind
 * @property {number[]} shape
 * @property {string} low
 * @property {string} high
 * @property {number} fractionBits
 */

/**
 * With `isFull`, the length is always the capacity.
 * @typedef {NumberType
 *   | { kind: "constant", json: string }
 *   | { kind: "text" | "bytes", capacity: number, isFull: boolean }
 *   | { kind: "list", capacity: number, isFull: boolean, item: Type }
 *   | { kind: "choice", options: Type[] }
 *   | { kind: "tuple" | "record", keys: string[], fields: Type[] }} Type
 */

/** @typedef {{ name: string, isClear: boolean, type: Type }} Parameter */
/** @typedef {{ name: string, parameters: Parameter[] }} Signature */

/**
 * @typedef {object} Progress
 * @property {(fraction: number) => void} [onProgress]
 * @property {AbortSignal} [signal] Stops the work.
 */

export {};
