// Turns a model's scores into its answers, as lutsmith.ml.models.heads does.
import { interpolated, sigmoid } from "./functions.js";
import { againstTheRest, coupled, standings } from "./pairs.js";
import { sum } from "./row.js";

/**
 * @typedef {object} Head
 * @property {"TwoPartHead" | "PairsHead" | "CalibratedHead"} [kind]
 * @property {string | null} link
 * @property {[unknown[], string] | null} classes The labels, and NumPy's type of them.
 * @property {number[]} shape
 * @property {boolean} [breaks_ties]
 * @property {boolean} [shows_pairs]
 * @property {[slope: number, offset: number][]} [sigmoids]
 * @property {Fold[]} [folds]
 */

/**
 * One classifier of a `CalibratedClassifierCV`, with its curves.
 * @typedef {object} Fold
 * @property {Head} head
 * @property {number} width
 * @property {boolean} reads_decisions
 * @property {"sigmoid" | "isotonic" | "temperature"} method
 * @property {any[][]} curves
 * @property {number[]} columns
 */

/**
 * @typedef {object} Prediction
 * @property {unknown} value A classifier's label, or another model's output.
 * @property {number[]} [probabilities] One for each of `Model.classes`, if the model has them.
 */

export const KNOWN_HEADS = [undefined, "TwoPartHead", "PairsHead", "CalibratedHead"];
/** What scikit-learn's temperature scaling adds before it takes a logarithm. */
const LEAST_PROBABILITY = 1e-12;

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
 * A score for each class.
 * @param {number[]} scores
 */
const withRival = (scores) => (scores.length === 1 ? [-scores[0], scores[0]] : scores);

/** @param {Head} head */
const classCount = (head) => head.classes?.[0].length ?? 0;

/**
 * Of two parts, the first gives the label and the second all else.
 * @param {Head} head
 */
function firstPartWidth(head) {
  if (head.kind !== "TwoPartHead") return 0;
  return classCount(head) === 2 ? 1 : classCount(head);
}

/**
 * What `decision_function` gives.
 * @param {Head} head
 * @param {number[]} scores
 * @returns {number[]}
 */
function decisionsOf(head, scores) {
  const count = classCount(head);
  if (head.kind === "PairsHead" && count > 2 && !head.shows_pairs)
    return againstTheRest(scores, count);
  return scores.slice(firstPartWidth(head));
}

/**
 * @param {Fold} fold
 * @param {number[]} scores
 * @param {number} count Of all classes. The fold may have lacked a rare one.
 */
function calibrated({ head, reads_decisions, method, curves, columns }, scores, count) {
  const responses = (reads_decisions ? decisionsOf : probabilitiesOf)(head, scores) ?? [];
  if (method === "temperature") {
    const logits = responses.map((x) => (reads_decisions ? x : Math.log(x + LEAST_PROBABILITY)));
    return LINKS.softmax(withRival(logits).map((logit) => curves[0][0] * logit));
  }
  const own = responses.slice(-curves.length).map((x, i) => {
    const [a, b] = curves[i];
    return method === "isotonic" ? interpolated(x, a, b) : sigmoid(-(a * x + b));
  });
  if (count === 2) return bothClasses(own[0]);
  return shares(Array.from({ length: count }, (_, i) => own[columns.indexOf(i)] ?? 0));
}

/**
 * @param {Head} head
 * @param {number[]} scores
 * @returns {number[] | undefined}
 */
function probabilitiesOf(head, scores) {
  const [{ link, folds, sigmoids }, count] = [head, classCount(head)];
  if (folds) {
    const rest = [...scores];
    const chances = folds.map((fold) => calibrated(fold, rest.splice(0, fold.width), count));
    return chances[0].map((_, i) => sum(chances.map((own) => own[i])) / folds.length);
  }
  if (sigmoids?.length) {
    const leads = count === 2 ? [-scores[0]] : scores;
    const chances = sigmoids.map(([slope, offset], i) => sigmoid(-(slope * leads[i] + offset)));
    return coupled(chances, count);
  }
  return link && !sigmoids ? LINKS[link](decisionsOf(head, scores)) : undefined;
}

/**
 * @param {Head} head
 * @param {number[]} scores
 * @returns {Prediction}
 */
export function predict(head, scores) {
  if (!head.classes) {
    const outputs = LINKS[head.link ?? "identity"](scores);
    return { value: head.shape.length ? outputs : outputs[0] };
  }
  const [[labels], probabilities] = [head.classes, probabilitiesOf(head, scores)];
  let order = scores.slice(0, firstPartWidth(head) || undefined);
  if (head.kind === "CalibratedHead") order = probabilities ?? [];
  if (head.kind === "PairsHead" && labels.length > 2)
    order = standings(scores, labels.length, head.breaks_ties);
  const value = labels[winner(order)];
  return probabilities ? { value, probabilities } : { value };
}
