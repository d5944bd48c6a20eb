/**
 * One of Node's own modules, or undefined in a browser. Bundlers would follow an import.
 * @param {string} name
 */
export function nodeModule(name) {
  return Reflect.get(globalThis, "process")?.getBuiltinModule?.(name);
}
