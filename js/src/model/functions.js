// Functions of numbers that NumPy and SciPy have, and JavaScript lacks.

/** To the nearest integer, and from a half to the even one. */
export function nearest(/** @type {number} */ x) {
  const up = Math.round(x);
  return up - x === 0.5 && up % 2 ? up - 1 : up;
}

export const sigmoid = (/** @type {number} */ x) => 1 / (1 + Math.exp(-x));

/**
 * As `np.interp`: along the lines between knots, and level beyond their ends.
 * @param {number} x
 * @param {number[]} xs They rise, and the last of several equal ones counts.
 * @param {number[]} ys
 */
export function interpolated(x, xs, ys) {
  const i = xs.findLastIndex((own) => own <= x);
  if (i < 0 || i === xs.length - 1 || xs[i] === x) return ys[Math.max(i, 0)];
  return ((ys[i + 1] - ys[i]) / (xs[i + 1] - xs[i])) * (x - xs[i]) + ys[i];
}

/** Below this, the series converges faster than the continued fraction, and loses little. */
const SERIES_END = 1.5;
/** Both have converged to the last bit by then, at SERIES_END. */
const [SERIES_TERMS, FRACTION_TERMS] = [30, 100];

/**
 * The error function, by formula 7.1.6 of Abramowitz and Stegun.
 * @param {number} x
 * @returns {number}
 */
export function erf(x) {
  if (Math.abs(x) >= SERIES_END) return Math.sign(x) * (1 - erfc(Math.abs(x)));
  let series = 1;
  for (let n = SERIES_TERMS; n > 0; --n) series = 1 + (series * 2 * x * x) / (2 * n + 1);
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * x * series;
}

/**
 * 1 - erf(x), by their formula 7.1.14.
 * @param {number} x
 */
function erfc(x) {
  if (!(x >= SERIES_END)) return 1 - erf(x);
  let fraction = x;
  for (let n = FRACTION_TERMS; n > 0; --n) fraction = x + n / 2 / fraction;
  return Math.exp(-x * x) / Math.sqrt(Math.PI) / fraction;
}

/** From zero, Newton's method takes 20 to reach the quantile of 1e-7. */
const NEWTON_STEPS = 30;

/**
 * The standard normal distribution's quantile.
 * @param {number} share At least 1e-7 from 0 and from 1.
 */
export function normalQuantile(share) {
  const tail = Math.min(share, 1 - share);
  let x = 0;
  for (let step = 0; step < NEWTON_STEPS; ++step)
    x += (erfc(x / Math.SQRT2) / 2 - tail) * Math.sqrt(2 * Math.PI) * Math.exp((x * x) / 2);
  return share < 0.5 ? -x : x;
}
