import { ArgumentError, LutsmithError } from "../errors.js";
import { encoding } from "./encoding.js";
import { KNOWN_HEADS, predict } from "./heads.js";
import { loops } from "./loops.js";
import { preprocessing } from "./preprocessing.js";
import { reading } from "./reading.js";
import { changed, commonType, dense, sparse } from "./row.js";
import { text } from "./text.js";

/** @import { Row, Steps } from "./row.js" */
/** @typedef {[name: string, parameters: any]} Step */
/**
 * @typedef {object} Feature
 * @property {string} name
 * @property {unknown[]} [categories] Those that the model knows.
 * @property {"text" | "dictionary"} [kind] What a vectoriser takes, if one reads it.
 */

/** @type {Steps} */
const STEPS = {
  ...preprocessing,
  ...text,
  ...loops,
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
function obstacles(steps) {
  return steps.flatMap(([name, { branches = [], reason }]) =>
    Object.hasOwn(STEPS, name)
      ? branches.flatMap(obstacles)
      : [reason ?? `it has the step ${name}; get its client from server.downloadClient()`],
  );
}

const KEEPS_LABELS = ["to_array", "to_frame", "fill"];
/** @type {Record<string, Feature["kind"]>} */
const VECTORISERS = { count_terms: "text", hash_terms: "text", spread_dictionaries: "dictionary" };

/**
 * Notes the categories or the kind of each feature that a step reads as it was given.
 * @param {Step[]} steps
 * @param {Feature[]} given
 * @returns {Feature[]} The feature behind each column that comes out, or a stand-in.
 */
function traceFeatures(steps, given) {
  let features = given;
  for (const [name, { columns, known, branches }] of steps)
    if (name === "select") features = columns.map((/** @type {number} */ i) => features[i]);
    else if (name === "join") {
      const parts = branches.map((/** @type {Step[]} */ own) => traceFeatures(own, features));
      // After a branch of unknown width, no column's place is known.
      const lost = parts.findIndex((/** @type {Feature[]} */ part) => part.length === 0);
      features = parts.slice(0, lost < 0 ? undefined : lost).flat();
    } else if (!KEEPS_LABELS.includes(name)) {
      if (features[0] && name in VECTORISERS) features[0].kind = VECTORISERS[name];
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
      ...(format === 2 ? obstacles(codec.encoding) : [`it has format ${format}`]),
      ...(codec.scales && !KNOWN_HEADS.includes(codec.head.kind)
        ? [`it has a ${codec.head.kind}`]
        : []),
    ];
    if (lacking) throw new LutsmithError(`JavaScript cannot run this model: ${lacking}`);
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
    traceFeatures(codec.encoding, this.features);
  }

  /**
   * The integers that the circuit takes for one row. Null is a missing value.
   * @param {Record<string, unknown> | unknown[] | string} features By name, or all in order. A
   *   model of documents or of dictionaries takes one of those.
   * @returns {(number | bigint)[]}
   */
  encode(features) {
    const isObject = typeof features === "object" && features !== null;
    const isNamed = isObject && this.#codec.shape.length > 0;
    const list = isNamed && !Array.isArray(features) ? undefined : [features].flat(Infinity);
    if (list && list.length !== this.features.length)
      throw new ArgumentError(
        `the model takes ${this.features.length} features, not ${list.length}`,
      );
    const named =
      features instanceof Map ? features : new Map(list ? [] : Object.entries(features));
    /** @type {Record<string, string>} */
    const wanted = { text: "text", dictionary: "an object" };
    const cells = this.features.map(({ name, kind }, i) => {
      const value = list ? list[i] : named.get(name);
      const isDictionary = kind === "dictionary" && value !== null && typeof value === "object";
      if (
        !isDictionary &&
        value !== null &&
        !["string", "number", "boolean", "bigint"].includes(typeof value)
      )
        throw new ArgumentError(
          `feature ${name} must be ${wanted[kind ?? ""] ?? "a number, text or null"}, not ${value}`,
        );
      const own = isDictionary || typeof value === "string" ? value : Number(value ?? Number.NaN);
      return { name, value: own, type: /** @type {const} */ ("float64") };
    });
    return applied(this.#codec.encoding, { cells, isSparse: false }).cells.map(
      (cell) => cell.value,
    );
  }

  /** @param {Record<string, unknown> | unknown[] | string} features As for `encode`. */
  encrypt(features) {
    return this.client.encrypt(this.encode(features));
  }

  /** @param {Uint8Array | null} result */
  decrypt(result) {
    return this.decode(this.client.decrypt(result));
  }

  /**
   * @param {number | bigint | (number | bigint)[]} output The circuit's, for one row.
   * @returns {import("./heads.js").Prediction}
   */
  decode(output) {
    const { scales, head } = this.#codec;
    const integers = [output].flat().map(Number);
    if (!scales) return { value: this.classes ? this.classes[integers[0]] : integers[0] };
    return predict(
      head,
      integers.map((integer, i) => integer * scales[i]),
    );
  }
}
