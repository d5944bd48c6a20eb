// What the transformers of a pipeline do.
import { interpolated, normalQuantile } from "./functions.js";
import {
  changed,
  commonType,
  dense,
  floatType,
  numberIn,
  placeAmong,
  refuse,
  rounded,
  rowOf,
  sparse,
  sum,
} from "./row.js";

/** @import { Cell, Row, Steps } from "./row.js" */

/** @type {Record<string, (x: number) => number>} */
const FUNCTIONS = {
  absolute: Math.abs,
  exp: Math.exp,
  log: Math.log,
  log10: Math.log10,
  log1p: Math.log1p,
  log2: Math.log2,
  sqrt: Math.sqrt,
};
const EPSILON = { float32: 2 ** -23, float64: 2 ** -52 };
/** A `QuantileTransformer` keeps a normal output's rank this far from 0 and 1. */
const LEAST_RANK = 1e-7;

/**
 * @param {Row} row
 * @param {(a: number, b: number) => number} operation
 * @param {number | number[]} operands
 * @param {boolean} areRounded Whether they first get the type of the row.
 */
function combined(row, operation, operands, areRounded) {
  const [all, type] = [[operands].flat(), areRounded ? floatType(row) : "float64"];
  return changed(row, (cell, i) => operation(numberIn(cell), rounded(all[i % all.length], type)));
}

/**
 * @param {Cell} cell
 * @param {any} marker
 */
function isMarked(cell, marker) {
  return placeAmong([typeof marker === "number" ? rounded(marker, cell.type) : marker], cell) === 0;
}

/**
 * @param {Row} row Of one cell.
 * @param {any[]} known
 * @param {boolean} takesOthers
 */
function categoryOf({ cells: [cell] }, known, takesOthers) {
  const place = placeAmong(known, cell);
  if (place < 0 && !takesOthers)
    refuse(cell, `has the category ${cell.value}, but the model knows only ${known.join(", ")}`);
  return place;
}

/** @param {Cell} cell */
function finiteIn(cell) {
  if (!Number.isFinite(numberIn(cell))) refuse(cell, "must be a finite number");
  return numberIn(cell);
}

/**
 * @param {number} logarithm
 * @param {number} exponent
 */
function boxCox(logarithm, exponent) {
  return Math.abs(exponent) < EPSILON.float64
    ? logarithm
    : Math.expm1(exponent * logarithm) / exponent;
}

/**
 * Equal quantiles give the middle of their ranks.
 * @param {number} x
 * @param {number[]} quantiles
 * @param {number[]} references Their ranks.
 */
function rankOf(x, quantiles, references) {
  const mirrored = (/** @type {number[]} */ numbers) => numbers.map((own) => -own).reverse();
  const highest = interpolated(x, quantiles, references);
  return 0.5 * (highest - interpolated(-x, mirrored(quantiles), mirrored(references)));
}

/** @type {Steps} */
export const preprocessing = {
  to_array: (row, { dtype }) =>
    dtype?.startsWith("float")
      ? changed(row, numberIn, dtype)
      : changed(row, (cell) => cell.value, dtype ? "float64" : commonType(row.cells)),
  to_floats: (row) => changed(row, numberIn),
  round_to: (row, { dtype }) => changed(row, numberIn, dtype),
  to_frame: dense,
  select: (row, { columns }) => ({
    ...row,
    cells: columns.map((/** @type {number} */ i) => row.cells[i]),
  }),

  add: (row, { terms, rounded }) => combined(dense(row), (a, b) => a + b, terms, rounded),
  multiply: (row, { factors, rounded }) => combined(row, (a, b) => a * b, factors, rounded),
  divide: (row, { divisors, inverses, rounded }) =>
    row.isSparse
      ? combined(row, (a, b) => a * b, inverses, false)
      : combined(row, (a, b) => a / b, divisors, rounded),
  clip: (row, { low, high }) =>
    changed(row, (cell) => Math.min(Math.max(numberIn(cell), low), high)),
  function: (row, { function: name }) => changed(row, (cell) => FUNCTIONS[name](numberIn(cell))),

  project(row, /** @type {{ matrix: number[][], dtype: string }} */ { matrix, dtype }) {
    const type = dtype === "float32" ? floatType(row) : "float64";
    const products = matrix[0].map((_, column) =>
      rounded(sum(row.cells.map((cell, i) => numberIn(cell) * matrix[i][column])), type),
    );
    return rowOf(products, (column) => `component ${column}`, type);
  },

  products(row, /** @type {{ powers: number[][] }} */ { powers }) {
    const type = floatType(row);
    const cells = powers.map((counts) => {
      const factors = counts.flatMap((count, i) => Array(count).fill(row.cells[i]));
      const ordered = row.isSparse ? factors : factors.toReversed();
      return {
        name: factors.map((cell) => cell.name).join(" * "),
        value: ordered.reduce((product, cell) => rounded(product * numberIn(cell), type), 1),
        type: /** @type {Cell["type"]} */ (type),
        isLeftOut: factors.some((cell) => cell.isLeftOut),
      };
    });
    return { ...row, cells };
  },

  normalise(row, { order, least = 10 * EPSILON[floatType(row)] }) {
    const type = floatType(row);
    const sizes = row.cells.map((cell) => Math.abs(numberIn(cell)));
    const exact =
      order === 1
        ? sum(sizes)
        : order === 2
          ? Math.sqrt(sum(sizes.map((x) => rounded(x * x, type))))
          : sizes.reduce((a, b) => Math.max(a, b));
    const norm = row.isSparse ? exact : rounded(exact, type);
    const isTiny = norm === 0 || (!row.isSparse && norm < least);
    return changed(row, (cell) => numberIn(cell) / (isTiny ? 1 : norm));
  },

  fill: (row, { marker, values }) =>
    changed(row, (cell, i) => (isMarked(cell, marker) ? values[i % values.length] : cell.value)),

  flag(row, { marker }) {
    const flags = changed(row, (cell) => Number(isMarked(cell, marker)), "bool");
    return row.isSparse ? sparse(dense(flags)) : flags;
  },

  categories: (row, { known, codes, other }) =>
    rowOf(codes[categoryOf(row, known, other !== null)] ?? other, () => row.cells[0].name),

  indicators(row, { known, columns, other }) {
    const hot = columns[categoryOf(row, known, other !== null)] ?? other;
    const length = Math.max(...columns, other ?? -1) + 1;
    const flags = Array.from({ length }, (_, column) => Number(column === hot));
    return sparse(rowOf(flags, () => row.cells[0].name));
  },

  exceeds(row, { threshold }) {
    const flags = changed(row, (cell) =>
      Number(finiteIn(cell) > rounded(threshold, floatType(row))),
    );
    return row.isSparse ? sparse(dense(flags)) : flags;
  },

  discretise: (row, /** @type {{ edges: number[][] }} */ { edges }) =>
    changed(dense(row), (cell, i) => {
      const number = finiteIn(cell);
      return edges[i].filter((edge) => edge <= number).length;
    }),

  rank(row, { quantiles, references, distribution, takes_negative_entries }) {
    const type = floatType(row);
    return changed(row, (cell, i) => {
      if (Number.isNaN(cell.value)) return Number.NaN;
      const x = finiteIn(cell);
      if (x < 0 && row.isSparse && !takes_negative_entries)
        refuse(cell, `is ${x}, which this QuantileTransformer does not take`);
      const own = quantiles.map((/** @type {number[]} */ line) => line[i]);
      const [low, high, rank] = [own[0], own.at(-1), rounded(rankOf(x, own, references), type)];
      if (distribution === "uniform") return x === low ? 0 : x === high ? 1 : rank;
      const [margin, least] = [rounded(LEAST_RANK, type), LEAST_RANK - EPSILON.float64];
      const [isLow, isHigh] = [rounded(x - margin, type) < low, rounded(x + margin, type) > high];
      return normalQuantile(Math.min(Math.max(isLow ? 0 : isHigh ? 1 : rank, least), 1 - least));
    });
  },

  power: (row, { method, exponents }) =>
    changed(dense(row), (cell, i) => {
      const x = Number.isNaN(cell.value) ? Number.NaN : finiteIn(cell);
      if (method !== "box-cox")
        return x < 0
          ? -boxCox(Math.log1p(-x), 2 - exponents[i])
          : boxCox(Math.log1p(x), exponents[i]);
      if (x <= 0) refuse(cell, `is ${x}, which the box-cox transform does not take`);
      return boxCox(Math.log(x), exponents[i]);
    }),
};
