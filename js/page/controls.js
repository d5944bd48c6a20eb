// The part of a form that takes one value.
import { ArgumentError, ArgumentFile } from "../src/index.js";
import { parse } from "../src/json.js";
import { element } from "./elements.js";

/** @import { NumberType, Type } from "../src/types.js" */
/** @typedef {{ node: HTMLElement, read: () => unknown }} Control `read` may give a promise. */

const MOST_FIELDS = 12;
let idCount = 0;

/**
 * @param {string} name
 * @param {HTMLElement} input
 * @param {string} hint
 */
function labelled(name, input, hint = "") {
  input.id = `field-${++idCount}`;
  input.setAttribute("aria-describedby", `${input.id}-hint`);
  const label = element("label", { htmlFor: input.id }, name);
  return element("div", {}, label, input, element("small", { id: `${input.id}-hint` }, hint));
}

/**
 * @param {string} name
 * @param {Control[]} parts
 * @returns {Control}
 */
export function group(name, parts) {
  const node = element("fieldset", {}, element("legend", {}, name), ...parts.map((x) => x.node));
  return { node, read: () => Promise.all(parts.map(async (part) => part.read())) };
}

/** @param {NumberType} type */
function rangeText({ kind, low, high, fractionBits }) {
  if (kind === "integer") return `from ${low} to ${high}`;
  return `from ${Number(low) / 2 ** fractionBits} to ${Number(high) / 2 ** fractionBits}`;
}

/**
 * @param {string} name
 * @param {NumberType} type
 * @returns {Control}
 */
function numberControl(name, type) {
  if (type.kind === "boolean") {
    const box = element("input", { type: "checkbox" });
    return { node: labelled(name, box), read: () => box.checked };
  }
  const isWhole = type.kind === "integer";
  const [low, high] = [type.low, type.high].map((end) => Number(end) / 2 ** type.fractionBits);
  // A number field holds a double, which would round a wide integer.
  const isWide = isWhole && Math.max(-low, high) > Number.MAX_SAFE_INTEGER;
  const input = element("input", {
    required: true,
    ...(isWide
      ? { pattern: " *-?[0-9]+ *", inputMode: low < 0 ? "text" : "numeric" }
      : { type: "number", min: String(low), max: String(high), step: isWhole ? "1" : "any" }),
  });
  const hint = `${isWhole ? "A whole number" : "A number"} ${rangeText(type)}`;
  return {
    node: labelled(name, input, hint),
    read: () => (isWide ? BigInt(input.value) : input.valueAsNumber),
  };
}

/**
 * @param {string} name
 * @param {string} hint
 * @param {Record<string, unknown>} properties
 * @returns {Control}
 */
export function textControl(name, hint, properties = {}) {
  const input = element("input", { autocapitalize: "off", spellcheck: false, ...properties });
  return { node: labelled(name, input, hint), read: () => input.value };
}

/**
 * For a text of several lines. A browser's spelling checker may send what it reads elsewhere.
 * @param {string} name
 * @returns {Control}
 */
export function documentControl(name) {
  const area = element("textarea", { rows: 5, spellcheck: false });
  return { node: labelled(name, area, "Any text"), read: () => area.value };
}

/**
 * @param {string} name
 * @param {[label: string, value: unknown][]} options
 * @returns {Control}
 */
export function menuControl(name, options) {
  const menu = element("select", {}, ...options.map(([label]) => element("option", {}, label)));
  return { node: labelled(name, menu), read: () => options[menu.selectedIndex][1] };
}

/**
 * For what is too large for a field each.
 * @param {string} name
 * @param {string} hint
 * @param {boolean} takesFile
 * @returns {Control}
 */
export function largeControl(name, hint, takesFile, example = "[1, 2]") {
  const area = element("textarea", { rows: 3, spellcheck: false });
  const picker = element("input", { type: "file", accept: ".csv,.tsv,.json,.npy" });
  const node = labelled(name, area, `${hint}, as JSON`);
  if (takesFile) node.append(labelled(`${name}, from a file`, picker, "CSV, JSON or NumPy's .npy"));
  // Only one of the two can count.
  area.oninput = () => Object.assign(picker, { value: "" });
  picker.onchange = () => Object.assign(area, { value: "" });
  async function read() {
    const file = picker.files?.[0];
    if (file) return new ArgumentFile(file.name, await file.arrayBuffer());
    try {
      return parse(area.value);
    } catch {
      throw new ArgumentError(
        `${name} must be JSON, such as ${example}${takesFile ? ", or a file" : ""}`,
      );
    }
  }
  return { node, read };
}

/**
 * @param {string} name
 * @param {Type[]} options
 * @returns {Control}
 */
function choiceControl(name, options) {
  const constants = options.flatMap((option) =>
    option.kind === "constant" ? [parse(option.json)] : [],
  );
  const other = options.find((option) => option.kind !== "constant");
  if (!other)
    return menuControl(
      name,
      constants.map((value) => [String(value ?? "None"), value]),
    );
  const [box, given] = [element("input", { type: "checkbox" }), controlFor(name, other)];
  // A disabled field is not validated.
  const fields = element("fieldset", {}, given.node);
  box.onchange = () => Object.assign(fields, { disabled: box.checked });
  const node = element("div", {}, fields, labelled(`${name} is None`, box));
  return { node, read: () => (box.checked ? null : given.read()) };
}

/**
 * @param {string} name
 * @param {Type} type
 * @param {boolean} takesFile Whether it is a whole encrypted argument, as a file can be.
 * @returns {Control}
 */
export function controlFor(name, type, takesFile = false) {
  switch (type.kind) {
    case "constant":
      return { node: element("div"), read: () => parse(type.json) };
    case "text":
    case "bytes": {
      const unit = type.kind === "text" ? "ASCII characters" : "bytes of text";
      return textControl(name, `${type.isFull ? "Exactly" : "Up to"} ${type.capacity} ${unit}`);
    }
    case "list":
      return largeControl(
        name,
        `A list of ${type.isFull ? "" : "up to "}${type.capacity}`,
        takesFile,
      );
    case "choice":
      return choiceControl(name, type.options);
    case "tuple":
      return group(
        name,
        type.fields.map((field, i) => controlFor(`${name}[${i}]`, field)),
      );
    case "record": {
      const { node, read } = group(
        name,
        type.fields.map((field, i) => controlFor(type.keys[i], field)),
      );
      const named = async () => {
        const values = /** @type {unknown[]} */ (await read());
        return Object.fromEntries(type.keys.map((key, i) => [key, values[i]]));
      };
      return { node, read: named };
    }
  }
  const [length, ...shape] = type.shape;
  if (length === undefined) return numberControl(name, type);
  if (type.shape.reduce((a, b) => a * b) > MOST_FIELDS)
    return largeControl(name, `${type.shape.join(" × ")} values ${rangeText(type)}`, takesFile);
  return group(
    name,
    Array.from({ length }, (_, i) => controlFor(`${name}[${i}]`, { ...type, shape })),
  );
}
