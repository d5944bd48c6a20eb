// Turns a model's scores into its answers, as lutsmith.ml.models.heads does.
import { sum } from "./row.js";

/**
 * @typedef {object} Head
 * @property {"TwoPartHead" | "PairsHead"} [kind]
 * @property {string | null} link
 * @property {[unknown[], string] | null} classes The labels, and NumPy's type of them.
 * @property {number[]} shape
 * @property {boolean} [breaks_ties]
 */

/**
 * @typedef {object} Prediction
 * @property {unknown} value A classifier's label, or another model's output.
 * @property {number[]} [probabilities] One for each of `Model.classes`, if the model has them.
 */

export const KNOWN_HEADS = [undefined, "TwoPartHead", "PairsHead"];

const sigmoid = (/** @type {number} */ x) => 1 / (1 + Math.exp(-x));
const bothClasses = (/** @type {number} */ second) => [1 - second, second];

/** @param {number[]} weights */
function shares(weights) {
  const positive = weights.map((weight) => Math.max(weight, 2 ** -1022));
  const total = sum(positive);
  return positive.map((weight) => weight / total);
}

/** @param {number[]} scores */
function logSoftmax(scores) {
  const top = Math.max(...scores);
  const logTotal = Math.log(sum(scores.map((score) => Math.exp(score - top))));
  return scores.map((score) => score - top - logTotal);
}

/** @type {Record<string, (scores: number[]) => number[]>} */
const LINKS = {
  identity: (scores) => scores,
  exp: (scores) => scores.map(Math.exp),
  sigmoid: (scores) => scores.map(sigmoid),
  softmax: (scores) => logSoftmax(scores).map(Math.exp),
  log_softmax: logSoftmax,
  logistic: (scores) =>
    scores.length === 1 ? bothClasses(sigmoid(scores[0])) : shares(scores.map(sigmoid)),
  doubled_logistic: (scores) => LINKS.logistic(scores.map((score) => 2 * score)),
  votes: (scores) =>
    scores.length === 1
      ? bothClasses(Math.min(Math.max((1 + scores[0]) / 2, 0), 1))
      : shares(scores),
};

/**
 * One score decides between two classes by its sign.
 * @param {number[]} scores
 */
function winner(scores) {
  return scores.length === 1 ? Number(scores[0] > 0) : scores.indexOf(Math.max(...scores));
}

/**
 * @param {number[]} scores One for each pair of classes. A positive one votes for the first.
 * @param {number} count
 * @param {boolean | undefined} breaksTies
 */
function standings(scores, count, breaksTies) {
  const [votes, margins] = [Array(count).fill(0), Array(count).fill(0)];
  for (let first = 0, pair = 0; first < count; ++first)
    for (let second = first + 1; second < count; ++second, ++pair) {
      ++votes[scores[pair] > 0 ? first : second];
      margins[first] += scores[pair];
      margins[second] -= scores[pair];
    }
  const most = Math.max(...votes);
  return breaksTies ? margins.map((margin, i) => (votes[i] === most ? margin : -Infinity)) : votes;
}

/**
 * @param {Head} head
 * @param {number[]} scores
 * @returns {Prediction}
 */
export function predict({ kind, link, classes, shape, breaks_ties }, scores) {
  if (!classes) {
    const outputs = LINKS[link ?? "identity"](scores);
    return { value: shape.length ? outputs : outputs[0] };
  }
  const [labels] = classes;
  if (kind === "PairsHead") {
    const order = labels.length > 2 ? standings(scores, labels.length, breaks_ties) : scores;
    return { value: labels[winner(order)] };
  }
  // Of two parts, the first gives the label and the second the probabilities.
  const cut = kind ? (labels.length === 2 ? 1 : labels.length) : 0;
  const value = labels[winner(cut ? scores.slice(0, cut) : scores)];
  return link ? { value, probabilities: LINKS[link](scores.slice(cut)) } : { value };
}
