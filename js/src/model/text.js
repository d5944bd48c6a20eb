// Turns documents and dictionaries into features, as scikit-learn's vectorisers do. The patterns and
// the classes of characters come from the server, and spell out the rules of its Python.
import { changed, dense, refuse, rounded, sparse } from "./row.js";

/** @import { Cell, Row, Steps } from "./row.js" */

/**
 * @typedef {object} Analysis
 * @property {"word" | "char" | "char_wb"} analyzer
 * @property {[number, number]} ngram_range
 * @property {string[] | null} stop_words
 * @property {{ final_sigma: string, upper: string } | null} lowering
 * @property {{ composed: string, dropped: string } | null} stripping
 * @property {string} token
 * @property {string} space
 */

const everywhere = (/** @type {string} */ pattern) => new RegExp(pattern, "gu");

/**
 * @param {Cell} cell
 * @param {Analysis} analysis
 */
function preprocessed(cell, { lowering, stripping }) {
  if (typeof cell.value !== "string")
    refuse(cell, `is ${Number.isNaN(cell.value) ? "missing" : cell.value}, not a text`);
  /** @type {(character: string, other: string) => string} */
  const become = (character, other) =>
    other === character
      ? refuse(cell, `has the character ${character}, which is newer than this JavaScript`)
      : other;
  let text = cell.value;
  if (lowering)
    text = text
      .replace(everywhere(lowering.final_sigma), "ς")
      .replace(everywhere(lowering.upper), (own) => become(own, own.toLowerCase()));
  if (stripping)
    text = text
      .replace(everywhere(stripping.composed), (own) => become(own, own.normalize("NFKD")))
      .replace(everywhere(stripping.dropped), "");
  return text;
}

/**
 * As Python's `findall`, which follows an empty match by a longer one at the same place, if it can.
 * @param {string} text
 * @param {string} pattern
 */
function tokensOf(text, pattern) {
  const any = new RegExp(pattern, "uy");
  const longer = new RegExp(`(?=(?<rest>[^]*))(?:${pattern})(?!\\k<rest>)`, "uy");
  const tokens = [];
  for (let at = 0, wanted = any; at <= text.length; ) {
    wanted.lastIndex = at;
    const match = wanted.exec(text);
    if (match)
      tokens.push(match.groups && "token" in match.groups ? (match.groups.token ?? "") : match[0]);
    at += match ? match[0].length : Number(text.codePointAt(at)) > 0xffff ? 2 : 1;
    wanted = match?.[0] === "" ? longer : any;
  }
  return tokens;
}

/**
 * @param {string[]} items
 * @param {[number, number]} range Of their lengths.
 * @param {string} separator
 */
function ngrams(items, [least, most], separator) {
  const found = [];
  for (let length = least; length <= Math.min(most, items.length); ++length)
    for (let start = 0; start + length <= items.length; ++start)
      found.push(items.slice(start, start + length).join(separator));
  return found;
}

/**
 * @param {Cell} cell
 * @param {Analysis} analysis
 * @returns {string[]}
 */
function termsOf(cell, analysis) {
  const { analyzer, ngram_range, space } = analysis;
  const [text, [least, most]] = [preprocessed(cell, analysis), ngram_range];
  if (analyzer === "word") {
    const stops = new Set(analysis.stop_words);
    const words = tokensOf(text, analysis.token).filter((word) => !stops.has(word));
    return most === 1 ? words : ngrams(words, ngram_range, " ");
  }
  if (analyzer === "char")
    return ngrams([...text.replace(everywhere(`${space}{2,}`), " ")], ngram_range, "");
  const words = text.split(everywhere(space)).filter(Boolean);
  // A word that is shorter than any n-gram counts as one.
  return words
    .map((word) => [...` ${word} `])
    .flatMap((padded) => ngrams(padded, [Math.min(least, padded.length), most], ""));
}

/**
 * MurmurHash3 for x86, with 32 bits and the seed 0.
 * @param {Uint8Array} bytes
 */
function murmurHash(bytes) {
  /** @type {(x: number, by: number) => number} */
  const rotated = (x, by) => (x << by) | (x >>> (32 - by));
  let hash = 0;
  for (let at = 0; at < bytes.length; at += 4) {
    const block = bytes.subarray(at, at + 4).reduce((word, byte, i) => word | (byte << (8 * i)), 0);
    hash ^= Math.imul(rotated(Math.imul(block, 0xcc9e2d51), 15), 0x1b873593);
    if (at + 4 <= bytes.length) hash = Math.imul(rotated(hash, 13), 5) + 0xe6546b64;
  }
  hash ^= bytes.length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

/**
 * @param {number} number
 * @param {string} dtype A narrow integer wraps around.
 */
function typed(number, dtype) {
  if (dtype === "bool") return Number(number !== 0);
  if (dtype.startsWith("float") || !Number.isFinite(number)) return rounded(number, dtype);
  const wrap = dtype.startsWith("u") ? BigInt.asUintN : BigInt.asIntN;
  return Number(wrap(Number(dtype.replace(/\D+/, "")), BigInt(Math.trunc(number))));
}

/**
 * A sparse row, which stores the sum for each name that has entries.
 * @param {string[]} names Of its columns.
 * @param {[name: string, value: number][]} entries
 * @param {{ dtype: string, binary?: boolean }} settings
 * @returns {Row}
 */
function tallied(names, entries, { dtype, binary }) {
  const sums = new Map();
  for (const [name, value] of entries) sums.set(name, binary ? 1 : (sums.get(name) ?? 0) + value);
  /** @type {Cell["type"]} */
  const type = dtype === "float32" ? dtype : "float64";
  const cells = names.map((name) => {
    const isLeftOut = !sums.has(name);
    return { name, type, isLeftOut, value: isLeftOut ? 0 : typed(sums.get(name), dtype) };
  });
  return { cells, isSparse: true };
}

/** @type {Steps} */
export const text = {
  count_terms: ({ cells: [cell] }, settings) =>
    tallied(
      settings.vocabulary,
      termsOf(cell, settings).map((term) => [term, 1]),
      settings,
    ),

  hash_terms({ cells: [cell] }, settings) {
    const { count, alternate_sign } = settings;
    const hashes = termsOf(cell, settings).map((term) =>
      /\p{Surrogate}/u.test(term)
        ? refuse(cell, "is not a text: it has half of a surrogate pair")
        : murmurHash(new TextEncoder().encode(term)),
    );
    return tallied(
      Array.from({ length: count }, (_, place) => `hash ${place}`),
      hashes.map((hash) => [`hash ${Math.abs(hash) % count}`, alternate_sign && hash < 0 ? -1 : 1]),
      settings,
    );
  },

  weigh_words(row, { idf, sublinear }) {
    const counts = sparse(row);
    const logarithms = sublinear ? changed(counts, (cell) => Math.log(cell.value)) : undefined;
    const weights = logarithms ? changed(logarithms, (cell) => cell.value + 1) : counts;
    return changed(weights, (cell, i) => cell.value * (idf?.[i] ?? 1));
  },

  spread_dictionaries({ cells: [cell] }, { features, separator, dtype, is_sparse }) {
    if (typeof cell.value !== "object") refuse(cell, "must be an object of features");
    /** @type {(key: string, value: unknown) => [string, number][]} */
    const entriesOf = (key, value) => {
      const labels = [value].flat();
      if (labels.every((label) => typeof label === "string"))
        return labels.map((label) => [key + separator + label, 1]);
      if (value !== null && !["number", "boolean", "bigint"].includes(typeof value))
        refuse({ ...cell, name: key }, "must be a number, null, text or a list of texts");
      return [[key, Number(value ?? Number.NaN)]];
    };
    const given = cell.value instanceof Map ? [...cell.value] : Object.entries(cell.value);
    const entries = given.flatMap(([key, value]) => entriesOf(String(key), value));
    const row = tallied(features.map(String), entries, { dtype });
    return is_sparse ? row : dense(row);
  },
};
