// Sees features as a model's library does: rounded, with NaN for a missing one.
import { changed, dense, numberIn, placeAmong, refuse } from "./row.js";

/** @import { Cell, Row, Steps } from "./row.js" */

const LIGHTGBM_ZERO = Math.fround(1e-35);

/**
 * @param {Row} row
 * @param {{ columns: number[], known: any[][] }} categories
 * @param {(cell: Cell, known: any[]) => number} codeOf
 * @returns {Row}
 */
function withCodes(row, { columns, known }, codeOf) {
  const { cells } = dense(row);
  columns.forEach((column, i) => {
    cells[column] = { ...cells[column], type: "float64", value: codeOf(cells[column], known[i]) };
  });
  return { cells, isSparse: false };
}

/**
 * A missing label stays so, unless that is a category.
 * @param {Cell} cell
 * @param {any[]} known
 * @param {number} other
 */
function codeOr(cell, known, other) {
  const place = placeAmong(known, cell);
  return place >= 0 ? place : Number.isNaN(cell.value) ? Number.NaN : other;
}

/** @type {Steps} */
export const reading = {
  read_as_xgboost(row, { marker }) {
    const isMissing = (/** @type {Cell} */ cell) =>
      cell.isLeftOut || Math.fround(numberIn(cell)) === Math.fround(marker);
    const read = (/** @type {Cell} */ cell, /** @type {number} */ i) =>
      isMissing(row.cells[i]) ? Number.NaN : numberIn(cell);
    return changed(dense(row), read, "float32");
  },

  read_as_lightgbm: (row, { zero_is_missing, categorical }) =>
    changed(
      dense(row),
      (cell, i) => {
        const isZero = Math.abs(numberIn(cell)) <= LIGHTGBM_ZERO && !categorical.includes(i);
        if (isZero && zero_is_missing) return Number.NaN;
        return isZero && !row.isSparse ? 0 : numberIn(cell);
      },
      "float64",
    ),

  label_codes: (row, categories) =>
    withCodes(row, categories, (cell, known) => codeOr(cell, known, Number.NaN)),

  frame_codes: (row, categories) =>
    withCodes(row, categories, (cell, known) => {
      const code = codeOr(cell, known, categories.unknown === "missing" ? Number.NaN : -1);
      if (code < 0) refuse(cell, `is ${cell.value}, which the model was not fitted on`);
      return code;
    }),

  number_codes: (row, categories) =>
    withCodes(row, categories, (cell, known) => {
      const value = (categories.truncates ? Math.trunc : Math.floor)(numberIn(cell));
      return codeOr({ ...cell, value }, known, known.length);
    }),

  text_codes: (row, categories) =>
    withCodes(row, categories, (cell, known) => {
      if (typeof cell.value !== "string" && !Number.isInteger(cell.value))
        refuse(cell, `is ${cell.value}, but CatBoost's categories are text or whole numbers`);
      const code = codeOr({ ...cell, value: String(cell.value) }, known, known.length);
      if (code === known.length && !categories.is_complete)
        refuse(cell, `is ${cell.value}, which the calibration rows lack`);
      return code;
    }),
};
