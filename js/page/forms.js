// The form of one function: its controls, and what their values mean.
import { Model } from "../src/index.js";
import {
  controlFor,
  documentControl,
  group,
  largeControl,
  menuControl,
  textControl,
} from "./controls.js";
import { valueText } from "./elements.js";

/** @import { Client } from "../src/index.js" */

/**
 * @typedef {object} Form
 * @property {HTMLElement[]} nodes
 * @property {() => Promise<{ values: unknown[], clear: Record<string, unknown> }>} read
 * @property {(client: Client, results: Uint8Array | null) => string} show
 */

const MOST_FEATURES = 200;

/** @param {import("../src/model/model.js").Feature} feature */
function featureControl({ name, categories, kind }) {
  if (kind === "text") return documentControl(name);
  if (kind === "dictionary")
    return largeControl(name, "An object of features", false, '{"city": "Oslo", "age": 54}');
  if (categories) {
    const known = categories.filter((own) => own !== null && !Number.isNaN(own));
    return menuControl(
      name,
      [...known, null].map((own) => [String(own ?? "(missing)"), own]),
    );
  }
  const { node, read } = textControl(name, "", { type: "number", step: "any" });
  return { node, read: () => (read() === "" ? null : Number(read())) };
}

/**
 * @param {Model} model
 * @returns {Form}
 */
function modelForm(model) {
  const count = model.features.length;
  const [first] = model.features;
  const isDocument = count === 1 && first.kind && first.name === "0";
  const title = model.features.some((own) => !own.kind && !own.categories)
    ? "Features (an empty number is missing)"
    : "Features";
  const row = isDocument
    ? group("Encrypted", [
        featureControl({ ...first, name: first.kind === "text" ? "Text" : "Features" }),
      ])
    : count > MOST_FEATURES
      ? largeControl("Features", `A list of ${count}, or an object by their names`, false)
      : group(title, model.features.map(featureControl));
  return {
    nodes: [row.node],
    read: async () => ({ values: [model.encode(Object(await row.read()))], clear: {} }),
    show(client, results) {
      const { value, probabilities = [] } = new Model(client).decrypt(results);
      const lines = probabilities.map(
        (share, i) => `${model.classes?.[i]}: ${(100 * share).toFixed(1)}%`,
      );
      return [typeof value === "string" ? value : valueText(value), ...lines].join("\n");
    },
  };
}

/**
 * @param {Client} client
 * @param {string[]} clearNames Those that a call may give.
 * @returns {Form}
 */
export function formOf(client, clearNames) {
  const { data } = client.program;
  if (data.codec) return modelForm(new Model(client));
  const { name, parameters } = client.signature;
  const defaults = new Map(Object.entries(data.service_client?.[name].defaults ?? {}));
  const secret = parameters
    .filter((own) => !own.isClear)
    .map((own) => controlFor(own.name, own.type, true));
  const clear = clearNames.map((own) => {
    const type = parameters.find((parameter) => parameter.name === own)?.type;
    const control = type ? controlFor(own, type) : textControl(own, "");
    const input = control.node.querySelector("input");
    if (input && defaults.has(own)) input.value = String(defaults.get(own));
    return control;
  });
  const [hidden, shown] = [group("Encrypted", secret), group("Seen by the server", clear)];
  return {
    nodes: [...(secret.length ? [hidden.node] : []), ...(clear.length ? [shown.node] : [])],
    async read() {
      const [values, given] = /** @type {unknown[][]} */ ([
        await hidden.read(),
        await shown.read(),
      ]);
      return { values, clear: Object.fromEntries(clearNames.map((own, i) => [own, given[i]])) };
    },
    show: (keyed, results) => valueText(keyed.decrypt(results)),
  };
}
