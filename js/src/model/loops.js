// Runs the layers that a model has on the client. The server has lowered their ONNX graph to two
// instructions, which lutsmith.deploy.javascript.loops explains. Every tensor is an array of
// doubles, and each result is rounded to the type that it has in the graph.
import { ArgumentError } from "../errors.js";
import { erf, nearest, sigmoid } from "./functions.js";
import { knownNumberIn, numberIn, refuse, rowOf } from "./row.js";

/** @import { Steps } from "./row.js" */

/** @type {Record<string, (...operands: number[]) => number>} */
const FUNCTIONS = {
  ...Object.fromEntries(
    "Abs Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Exp Floor Log Pow Sign Sin Sinh Sqrt Tan Tanh"
      .split(" ")
      .map((name) => [name, Reflect.get(Math, name.toLowerCase())]),
  ),
  Identity: (a) => a,
  Add: (a, b) => a + b,
  Sub: (a, b) => a - b,
  Mul: (a, b) => a * b,
  Div: (a, b) => a / b,
  Max: (a, b) => Math.max(a, b),
  Min: (a, b) => Math.min(a, b),
  Neg: (a) => -a,
  Reciprocal: (a) => 1 / a,
  Round: nearest,
  Erf: erf,
  Sigmoid: sigmoid,
  Softplus: (a) => Math.max(a, 0) + Math.log1p(Math.exp(-Math.abs(a))),
  Equal: (a, b) => +(a === b),
  Less: (a, b) => +(a < b),
  LessOrEqual: (a, b) => +(a <= b),
  Greater: (a, b) => +(a > b),
  GreaterOrEqual: (a, b) => +(a >= b),
  IsNaN: (a) => +Number.isNaN(a),
  Not: (a) => +!a,
  And: (a, b) => a & b,
  Or: (a, b) => a | b,
  Xor: (a, b) => a ^ b,
  Where: (a, b, c) => (a ? b : c),
  Index(index, length) {
    if (index < -length || index >= length)
      throw new ArgumentError(`the client's layers look up ${index} among ${length} entries`);
    return index < 0 ? index + length : index;
  },
};

/** @type {Record<string, number>} */
const NEUTRAL = { Add: 0, Mul: 1, Max: -Infinity, Min: Infinity };

/**
 * @param {string} dtype
 * @returns {(x: number) => number} It gives NaN for an integer that the type or a double lacks.
 */
function conversionTo(dtype) {
  if (dtype === "bool") return (x) => +(x !== 0);
  if (dtype.startsWith("float")) return dtype === "float32" ? Math.fround : (x) => x;
  const [isSigned, bits] = [dtype[0] === "i", Number(dtype.replace(/\D+/, ""))];
  const end = 2 ** Math.min(bits - Number(isSigned), 53);
  return (x) => (x < end && x > (isSigned ? -end : 0) - 1 ? Math.trunc(x) + 0 : Number.NaN);
}

/**
 * Where each element of a shape lies, in the order of C.
 * @param {number[]} shape
 * @param {number[]} strides
 */
function placesOf(shape, strides, offset = 0) {
  return shape.reduce(
    (places, length, axis) =>
      Int32Array.from(
        { length: places.length * length },
        (_, i) => places[Math.floor(i / length)] + (i % length) * strides[axis],
      ),
    Int32Array.of(offset),
  );
}

/**
 * @param {Float64Array[]} slots
 * @param {{ apply: string, operands: [slot: number, offset: number, strides: number[]][],
 *   shape: number[], dtype: string, fold: string, folded_axes: number }} instruction
 */
function applied(slots, { apply, operands, shape, dtype, fold, folded_axes }) {
  const cut = shape.length - folded_axes;
  const [a, b = a, c = a] = operands.map(([slot, offset, strides]) => ({
    values: slots[slot],
    outer: placesOf(shape.slice(0, cut), strides, offset),
    inner: placesOf(shape.slice(cut), strides.slice(cut)),
  }));
  const [compute, combine, convert] = [FUNCTIONS[apply], FUNCTIONS[fold], conversionTo(dtype)];
  const results = Float64Array.from(a.outer, (_, i) => {
    let total = NEUTRAL[fold];
    for (let j = 0; j < a.inner.length; ++j) {
      const term = compute(
        a.values[a.outer[i] + a.inner[j]],
        b.values[b.outer[i] + b.inner[j]],
        c.values[c.outer[i] + c.inner[j]],
      );
      total = j ? combine(total, term) : term;
    }
    return convert(total);
  });
  if (dtype.includes("int") && results.some(Number.isNaN))
    throw new ArgumentError(`the client's layers overflow ${dtype}, or JavaScript's 53 bits`);
  return results;
}

/**
 * @param {Float64Array[]} slots
 * @param {{ take: number[], places: number }} instruction
 */
function taken(slots, { take, places }) {
  return slots[places].map((place) => {
    let [source, rest] = [0, place];
    while (rest >= slots[take[source]].length) rest -= slots[take[source++]].length;
    return slots[take[source]][rest];
  });
}

/** @param {{ constant: string, is_single: boolean }} instruction */
function decode({ constant, is_single }) {
  const text = atob(constant);
  const { buffer } = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  return new Float64Array(is_single ? new Float32Array(buffer) : new Float64Array(buffer));
}

/** @type {WeakMap<object, Float64Array>} */
const constants = new WeakMap();

/** @param {Parameters<typeof decode>[0]} instruction */
function decoded(instruction) {
  const values = constants.get(instruction) ?? decode(instruction);
  constants.set(instruction, values);
  return values;
}

/** @type {Steps} */
export const loops = {
  run_loops(row, { instructions, result, gives, dtype, takes_missing, takes_negative }) {
    const convert = conversionTo(dtype);
    const given = Float64Array.from(row.cells, (cell) => {
      const x = takes_missing ? numberIn(cell) : knownNumberIn(cell);
      if (x < 0 && !takes_negative) refuse(cell, `is ${x}, but no token is negative`);
      if (!dtype.startsWith("float") && convert(x) !== x)
        refuse(cell, `is ${x}, but the model takes ${dtype}`);
      return convert(x);
    });
    /** @type {Float64Array[]} */
    const slots = [given];
    for (const own of instructions)
      slots.push(own.apply ? applied(slots, own) : own.take ? taken(slots, own) : decoded(own));
    return rowOf([...slots[result]], String, gives === "float32" ? gives : "float64");
  },
};
