// JSON as Python has it: with integers of any width, NaN and Infinity.
import { ArgumentError } from "./errors.js";

const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity|-?\d[\d.eE+-]*n?/g;

/**
 * An integer becomes a bigint if a number cannot hold it, or if an n follows it.
 * @param {string} text
 */
export function parse(text) {
  /** @type {(number | bigint)[]} */
  const numbers = [];
  // JSON.parse sees only the place of each number.
  const placed = text.replace(TOKENS, (token) => {
    if (token[0] === '"') return token;
    const isWide = token.endsWith("n") || (/^-?\d+$/.test(token) && !Number.isSafeInteger(+token));
    const isSpecial = /[NI]/.test(token);
    const number = isWide ? BigInt(token.replace("n", "")) : isSpecial ? +token : JSON.parse(token);
    return ` ${numbers.push(number) - 1} `;
  });
  return JSON.parse(placed, (_, value) => (typeof value === "number" ? numbers[value] : value));
}

/**
 * @param {unknown} value
 * @param {string} what Names the value in an error.
 * @returns {string}
 */
export function stringify(value, what) {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
    const advice = Number.isFinite(value)
      ? "may have been rounded: give a bigint"
      : "is not finite";
    throw new ArgumentError(`${what}: the number ${value} ${advice}`);
  }
  if (value === null || ["number", "boolean", "string"].includes(typeof value))
    return JSON.stringify(value);
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value)) {
    const items = /** @type {unknown[]} */ (value);
    return `[${Array.from(items, (item) => stringify(item, what))}]`;
  }
  if (typeof value !== "object") throw new ArgumentError(`${what} is ${typeof value}`);
  const fields = Object.entries(value).map(
    ([key, field]) => `${JSON.stringify(key)}:${stringify(field, what)}`,
  );
  return `{${fields}}`;
}
