import { ArgumentError, LutsmithError } from "../errors.js";
import { encoding } from "./encoding.js";
import { KNOWN_HEADS, predict } from "./heads.js";
import { preprocessing } from "./preprocessing.js";
import { reading } from "./reading.js";
import { changed, commonType, dense, sparse } from "./row.js";

/** @import { Row, Steps } from "./row.js" */
/** @typedef {[name: string, parameters: any]} Step */
/** @typedef {{ name: string, categories?: unknown[] }} Feature */

/** @type {Steps} */
const STEPS = {
  ...preprocessing,
  ...reading,
  ...encoding,
  join(row, /** @type {{ branches: Step[][], form?: string }} */ { branches, form }) {
    const parts = branches.map((branch) => applied(branch, row));
    const isSparse = form === "csr" || (!form && parts.some((part) => part.isSparse));
    const cells = parts.flatMap((part) => (isSparse ? sparse(part) : dense(part)).cells);
    const whole = { cells, isSparse };
    return form === "frame" ? whole : changed(whole, (cell) => cell.value, commonType(cells));
  },
};

/**
 * @param {Step[]} steps
 * @param {Row} row
 * @returns {Row}
 */
function applied(steps, row) {
  return steps.reduce((before, [name, parameters]) => STEPS[name](before, parameters), row);
}

/**
 * @param {Step[]} steps
 * @returns {string[]}
 */
function unknownSteps(steps) {
  return steps.flatMap(([name, { branches = [] }]) =>
    Object.hasOwn(STEPS, name) ? branches.flatMap(unknownSteps) : [name],
  );
}

const KEEPS_LABELS = ["to_array", "to_frame", "fill"];

/**
 * Notes the categories of each feature that a step looks up as it was given.
 * @param {Step[]} steps
 * @param {Feature[]} given
 * @returns {Feature[]} The feature behind each column that comes out, or a stand-in.
 */
function traceCategories(steps, given) {
  let features = given;
  for (const [name, { columns, known, branches }] of steps)
    if (name === "select") features = columns.map((/** @type {number} */ i) => features[i]);
    else if (name === "join") {
      const parts = branches.map((/** @type {Step[]} */ own) => traceCategories(own, features));
      // After a branch of unknown width, no column's place is known.
      const lost = parts.findIndex((/** @type {Feature[]} */ part) => part.length === 0);
      features = parts.slice(0, lost < 0 ? undefined : lost).flat();
    } else if (!KEEPS_LABELS.includes(name)) {
      const isSeveral = name.endsWith("_codes");
      (known ? (isSeveral ? columns : [0]) : []).forEach(
        (/** @type {number} */ column, /** @type {number} */ i) => {
          if (features[column]) features[column].categories ??= isSeveral ? known[i] : known;
        },
      );
      if (!isSeveral) features = [];
    }
  return features;
}

/** The client of a served model. It takes raw features, and gives predictions. */
export class Model {
  #codec;

  /** @param {import("../client.js").Client} client As the model's server gives it. */
  constructor(client) {
    const { codec, format } = client.program.data;
    if (!codec) throw new ArgumentError("this client is not that of a served model");
    const [lacking] = [
      ...(format === 2 ? unknownSteps(codec.encoding) : [`format ${format}`]),
      ...(codec.scales && !KNOWN_HEADS.includes(codec.head.kind) ? [codec.head.kind] : []),
    ];
    if (lacking)
      throw new LutsmithError(`only the Python client has what this model needs: ${lacking}`);
    const length = codec.shape.reduce(
      (/** @type {number} */ a, /** @type {number} */ b) => a * b,
      1,
    );
    this.#codec = codec;
    this.client = client;
    /** @type {Feature[]} */
    this.features = Array.from({ length }, (_, i) => ({ name: String(codec.names?.[i] ?? i) }));
    /** @type {unknown[] | undefined} */
    this.classes = codec.head.classes?.[0];
    traceCategories(codec.encoding, this.features);
  }

  /**
   * The integers that the circuit takes for one row. Null is a missing value.
   * @param {Record<string, unknown> | unknown[]} features By name, or all in order.
   * @returns {(number | bigint)[]}
   */
  encode(features) {
    const list = Array.isArray(features) ? features.flat(Infinity) : undefined;
    if (list && list.length !== this.features.length)
      throw new ArgumentError(
        `the model takes ${this.features.length} features, not ${list.length}`,
      );
    const named = new Map(Object.entries(features));
    const cells = this.features.map(({ name }, i) => {
      const value = list ? list[i] : named.get(name);
      if (value !== null && !["string", "number", "boolean", "bigint"].includes(typeof value))
        throw new ArgumentError(`feature ${name} must be a number, text or null, not ${value}`);
      const own = typeof value === "string" ? value : Number(value ?? Number.NaN);
      return { name, value: own, type: /** @type {const} */ ("float64") };
    });
    return applied(this.#codec.encoding, { cells, isSparse: false }).cells.map(
      (cell) => cell.value,
    );
  }

  /** @param {Record<string, unknown> | unknown[]} features As for `encode`. */
  encrypt(features) {
    return this.client.encrypt(this.encode(features));
  }

  /**
   * @param {Uint8Array | null} result
   * @returns {import("./heads.js").Prediction}
   */
  decrypt(result) {
    const { scales, head } = this.#codec;
    const integers = [this.client.decrypt(result)].flat().map(Number);
    if (!scales) return { value: this.classes ? this.classes[integers[0]] : integers[0] };
    return predict(
      head,
      integers.map((integer, i) => integer * scales[i]),
    );
  }
}
