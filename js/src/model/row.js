// One row on its way to a model. The steps follow those of lutsmith.ml.steps to the last bit, as
// they treat a DataFrame of doubles and text, since a tree may branch on that bit.
import { ArgumentError } from "../errors.js";

/**
 * @typedef {object} Cell
 * @property {string} name
 * @property {any} value A missing one is NaN.
 * @property {"float64" | "float32" | "bool"} type NumPy's.
 * @property {boolean} [isLeftOut] A zero that a sparse matrix does not store.
 */
/** @typedef {{ cells: Cell[], isSparse: boolean }} Row */
/** @typedef {Record<string, (row: Row, parameters: any) => Row>} Steps */

/**
 * @param {Cell} cell
 * @param {string} complaint
 * @returns {never}
 */
export function refuse(cell, complaint) {
  throw new ArgumentError(`feature ${cell.name} ${complaint}`);
}

/** @param {Cell} cell */
export function numberIn(cell) {
  if (typeof cell.value === "string")
    refuse(cell, `is "${cell.value}", but the model needs numbers there`);
  return Number(cell.value);
}

/** @param {Cell} cell */
export function knownNumberIn(cell) {
  if (Number.isNaN(numberIn(cell))) refuse(cell, "is missing, and this model has no rule for that");
  return numberIn(cell);
}

/**
 * The one type that holds them all.
 * @param {Cell[]} cells
 * @returns {Cell["type"]}
 */
export function commonType(cells) {
  const has = (/** @type {string} */ type) => cells.some((cell) => cell.type === type);
  return has("float64") ? "float64" : has("float32") ? "float32" : "bool";
}

/**
 * The type in which scikit-learn computes on the row.
 * @param {Row} row
 */
export function floatType(row) {
  return commonType(row.cells) === "float32" ? "float32" : "float64";
}

/**
 * @param {number} number
 * @param {string} type
 */
export function rounded(number, type) {
  return type === "float32" ? Math.fround(number) : number;
}

/**
 * Changes each stored cell.
 * @param {Row} row
 * @param {(cell: Cell, column: number) => any} change
 * @param {Cell["type"]} type
 * @returns {Row}
 */
export function changed(row, change, type = floatType(row)) {
  const cells = row.cells.map((cell, column) => {
    const value = cell.isLeftOut ? 0 : change(cell, column);
    return { ...cell, type, value: typeof value === "number" ? rounded(value, type) : value };
  });
  return { cells, isSparse: row.isSparse };
}

/**
 * @param {Row} row
 * @returns {Row}
 */
export function dense(row) {
  return { cells: row.cells.map((cell) => ({ ...cell, isLeftOut: false })), isSparse: false };
}

/**
 * @param {Row} row
 * @returns {Row}
 */
export function sparse(row) {
  if (row.isSparse) return row;
  const cells = row.cells.map((cell) => ({ ...cell, isLeftOut: numberIn(cell) === 0 }));
  return { cells, isSparse: true };
}

/**
 * @param {(number | bigint)[]} values
 * @param {(column: number) => string} nameOf
 * @param {Cell["type"]} type
 * @returns {Row}
 */
export function rowOf(values, nameOf, type = "float64") {
  const cells = values.map((value, column) => ({ name: nameOf(column), value, type }));
  return { cells, isSparse: false };
}

/**
 * Where a cell is among the known categories, or -1. Null stands for a missing one.
 * @param {any[]} known
 * @param {Cell} cell
 */
export function placeAmong(known, cell) {
  const { value } = cell;
  const place = known.findIndex((own) =>
    Number.isNaN(value)
      ? own === null || Number.isNaN(own)
      : (typeof own === "boolean" ? +own : own) === value,
  );
  // The number 1 must not pass for an unseen category if the text "1" is a known one.
  const isTwin = (/** @type {any} */ own) =>
    (typeof own === "string") !== (typeof value === "string") && asNumber(own) === asNumber(value);
  const twin = place < 0 ? known.find(isTwin) : undefined;
  if (twin !== undefined)
    refuse(
      cell,
      `is ${JSON.stringify(value)}, but the model was fitted on ${JSON.stringify(twin)}`,
    );
  return place;
}

/** @param {any} label */
function asNumber(label) {
  const text = String(label).trim().toLowerCase();
  const truth = ["false", "true"].indexOf(text);
  return truth >= 0 ? truth : Number(text || Number.NaN);
}

/** @param {number[]} numbers */
export function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}
