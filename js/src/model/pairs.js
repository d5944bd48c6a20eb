// Classifiers that have a score for each pair of classes, as in lutsmith.ml.models.pairs. The pairs
// are in the order (0, 1), (0, 2), ..., (1, 2), ..., and a positive score votes for the first.
import { sum } from "./row.js";

/** Those of libsvm. It stops well short of the solution, so its answers depend on them. */
const [LEAST_CHANCE, STOPPING_ERROR, MOST_ROUNDS] = [1e-7, 0.005, 100];

/**
 * What each class has against each other one, and 0 against itself.
 * @param {number[]} values One for each pair's first class.
 * @param {number} count
 * @param {(value: number) => number} opposite Gives that of its second.
 * @returns {number[][]}
 */
function tableOf(values, count, opposite) {
  const table = Array.from({ length: count }, () => Array(count).fill(0));
  for (let first = 0, pair = 0; first < count; ++first)
    for (let second = first + 1; second < count; ++second, ++pair)
      [table[first][second], table[second][first]] = [values[pair], opposite(values[pair])];
  return table;
}

/**
 * @param {number[]} scores
 * @param {number} count
 */
function tally(scores, count) {
  const wins = scores.map((score) => Number(score > 0));
  return {
    votes: tableOf(wins, count, (win) => 1 - win).map(sum),
    margins: tableOf(scores, count, (score) => -score).map(sum),
  };
}

/**
 * The first greatest of these is the winner.
 * @param {number[]} scores
 * @param {number} count
 * @param {boolean | undefined} breaksTies
 */
export function standings(scores, count, breaksTies) {
  const { votes, margins } = tally(scores, count);
  const most = Math.max(...votes);
  return breaksTies ? margins.map((margin, i) => (votes[i] === most ? margin : -Infinity)) : votes;
}

/**
 * The votes, plus the margins squeezed into less than a third of a vote.
 * @param {number[]} scores
 * @param {number} count
 */
export function againstTheRest(scores, count) {
  const { votes, margins } = tally(scores, count);
  return margins.map((margin, i) => votes[i] + margin / (3 * (Math.abs(margin) + 1)));
}

/**
 * Each class's probability, by the second method of Wu, Lin and Weng (2004).
 * @param {number[]} chances That each pair's first class beats its second.
 * @param {number} count
 */
export function coupled(chances, count) {
  const clipped = chances.map((x) => Math.min(Math.max(x, LEAST_CHANCE), 1 - LEAST_CHANCE));
  const beats = tableOf(clipped, count, (chance) => 1 - chance);
  const form = beats.map((line, i) =>
    line.map((own, j) => (i === j ? sum(beats.map((other) => other[i] ** 2)) : -own * beats[j][i])),
  );
  let shares = beats.map(() => 1 / count);
  const weighed = (/** @type {number[]} */ line) => sum(line.map((x, i) => x * shares[i]));
  function excess() {
    const slopes = form.map(weighed);
    const mean = weighed(slopes);
    return slopes.map((slope) => slope - mean);
  }
  for (let round = 0; round < Math.max(MOST_ROUNDS, count); ++round) {
    if (excess().every((own) => Math.abs(own) < STOPPING_ERROR / count)) break;
    for (let one = 0; one < count; ++one) {
      shares[one] -= excess()[one] / form[one][one];
      const total = sum(shares);
      shares = shares.map((share) => share / total);
    }
  }
  return shares;
}
