// Turns features into the integers that a circuit takes.
import { ArgumentError } from "../errors.js";
import { nearest } from "./functions.js";
import {
  changed,
  dense,
  floatType,
  knownNumberIn,
  numberIn,
  refuse,
  rounded,
  rowOf,
  sum,
} from "./row.js";

/** @import { Cell, Row, Steps } from "./row.js" */

/**
 * @param {Row} row
 * @param {(cell: Cell, column: number) => (number | bigint)[] | number | bigint} encode
 * @returns {Row}
 */
function each(row, encode) {
  const cells = row.cells.flatMap(
    (cell, i) => rowOf([encode(cell, i)].flat(), () => cell.name).cells,
  );
  return { cells, isSparse: false };
}

/**
 * @param {Cell} cell
 * @param {number} low
 * @param {number} high
 */
function confined(cell, low, high) {
  if (numberIn(cell) < low || numberIn(cell) > high)
    refuse(
      cell,
      `reaches the model as ${cell.value}, outside the range from ${low} to ${high} that the circuit holds`,
    );
  return numberIn(cell);
}

/**
 * @param {Cell} cell
 * @param {number} low
 * @param {number} high
 */
function clipped(cell, low, high) {
  return Math.min(Math.max(knownNumberIn(cell), low), high);
}

/**
 * The lowest first.
 * @param {number | bigint} level
 * @param {{ count: number, bits: number }} digits
 */
function digitsOf(level, { count, bits }) {
  return Array.from({ length: count }, (_, i) =>
    BigInt.asUintN(bits, BigInt(level) >> BigInt(bits * i)),
  );
}

/**
 * Numbers all floats of one type in their order.
 * @param {number} number
 * @param {string} type
 */
function ordinal(number, type) {
  const isSingle = type === "float32";
  const size = isSingle
    ? BigInt(new Uint32Array(Float32Array.of(Math.abs(number)).buffer)[0])
    : new BigUint64Array(Float64Array.of(Math.abs(number)).buffer)[0];
  return (isSingle ? 2n ** 31n : 2n ** 63n) + (number < 0 ? -size : size);
}

/**
 * Every rising list of so many numbers from `first` to `last`.
 * @param {number} length
 * @param {number} first
 * @param {number} last
 * @returns {number[][]}
 */
function risingLists(length, first, last) {
  if (length === 0) return [[]];
  return Array.from({ length: last - first + 1 }, (_, i) => first + i).flatMap((head) =>
    risingLists(length - 1, head, last).map((rest) => [head, ...rest]),
  );
}

/** @type {Steps} */
export const encoding = {
  confine: (row, { low, high }) => changed(row, (cell, i) => confined(cell, low[i], high[i])),

  require_finite: (row) =>
    changed(row, (cell) =>
      Math.abs(numberIn(cell)) === Infinity
        ? refuse(cell, "is infinite, or too large for float32")
        : cell.value,
    ),

  levels: (row, { low, high, top }) =>
    each(row, (cell, i) =>
      nearest(((clipped(cell, low[i], high[i]) - low[i]) / (high[i] - low[i] || 1)) * top),
    ),

  digits: (row, digits) => each(row, (cell) => digitsOf(cell.value, digits)),

  bins: (row, /** @type {{ edges: number[][], missing: number | null }} */ { edges, missing }) =>
    each(row, (cell, i) => {
      if (missing !== null && Number.isNaN(cell.value)) return 2 * missing;
      const number = knownNumberIn(cell);
      return 2 * edges[i].filter((edge) => edge < number).length;
    }),

  ordinals: (row, { dtype, missing }) =>
    each(row, (cell) =>
      missing !== null && Number.isNaN(cell.value)
        ? missing
        : 2n * ordinal(knownNumberIn(cell), dtype),
    ),

  binarise: (row, { threshold }) =>
    changed(threshold < 0 ? dense(row) : row, (cell) =>
      Number.isNaN(cell.value)
        ? cell.value
        : Number(numberIn(cell) > rounded(threshold, floatType(row))),
    ),

  one_hot: (row, { counts }) =>
    each(row, (cell, i) => {
      const category = Math.trunc(knownNumberIn(cell));
      if (category < 0 || category >= counts[i])
        refuse(cell, `is the category ${category}, but the model knows only 0 to ${counts[i] - 1}`);
      return Array.from({ length: counts[i] }, (_, own) => Number(own === category));
    }),

  with_squares(row) {
    const numbers = row.cells.map(numberIn);
    return rowOf(
      [...numbers, ...numbers.map((x) => x * x)],
      (i) => row.cells[i % numbers.length].name,
    );
  },

  with_norm(row) {
    const numbers = row.cells.map(numberIn);
    const norm = sum(numbers.map((x) => x * x));
    return rowOf([...numbers, norm], (i) => row.cells[i]?.name ?? "sum of squares");
  },

  monomials(row, { degree }) {
    const numbers = [1, ...row.cells.map(numberIn)];
    const terms = risingLists(degree, 0, row.cells.length).slice(1);
    const products = terms.map((term) => term.reduce((product, i) => product * numbers[i], 1));
    const namesIn = (/** @type {number[]} */ term) =>
      term.flatMap((i) => row.cells[i - 1]?.name ?? []);
    return rowOf(products, (i) => namesIn(terms[i]).join(" * "));
  },

  confine_sparse(row, { high, bits, nonzeros, norm }) {
    const numbers = row.cells.map((cell, i) => confined(cell, -high[i] / 2 ** bits, high[i]));
    if (
      numbers.filter(Boolean).length > nonzeros ||
      Math.sqrt(sum(numbers.map((x) => x * x))) > norm
    )
      throw new ArgumentError(
        `the circuit holds rows of up to ${nonzeros} nonzero features, and a norm up to ${norm}`,
      );
    return row;
  },

  /** The digits are those of a negative base. */
  sparse_digits(row, { high, count, bits }) {
    let lowest = 0;
    for (let place = count - 2; place >= 0; place -= 2)
      lowest -= 2 ** (bits * place) * (2 ** bits - 1);
    return each(row, (cell, i) => {
      const low = -high[i] / 2 ** bits;
      const level = cell.value === 0 ? 0 : nearest((clipped(cell, low, high[i]) / low) * lowest);
      return digitsOf(BigInt(level - lowest) ^ BigInt(-lowest), { count, bits });
    });
  },
};
