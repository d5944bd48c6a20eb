import { ArgumentError } from "./errors.js";
import { parse, stringify } from "./json.js";
import { asBytes, call, joined } from "./runtime.js";

/** @import { Bytes, Signature } from "./types.js" */

/** An argument as a .json, .csv or .npy file holds it. */
export class ArgumentFile {
  /**
   * @param {string} name Its extension tells the format.
   * @param {Uint8Array | ArrayBuffer} bytes
   */
  constructor(name, bytes) {
    this.name = name;
    this.bytes = asBytes(bytes, "an argument's file");
  }
}

/** The client's half of a program. */
export class Program {
  /** @param {unknown} file */
  constructor(file) {
    const about = call("describe", asBytes(file, "a program"));
    const { identity, functions, hasPublicKey, evaluationKeyBytes } = JSON.parse(about.json);
    /** @type {Bytes} */
    this.file = about.half;
    /** @type {string} */
    this.identity = identity;
    /** @type {Signature[]} */
    this.functions = functions;
    /** @type {boolean} */
    this.hasPublicKey = hasPublicKey;
    /** @type {number} */
    this.evaluationKeyBytes = evaluationKeyBytes;
    /** What a model or a service tells its clients. */
    this.data = parse(new TextDecoder().decode(about.clientData) || "{}");
  }

  /** @param {string | undefined} name It may be left out if there is one function. */
  indexOf(name) {
    const names = this.functions.map((own) => own.name);
    const index = name === undefined && names.length === 1 ? 0 : names.indexOf(name ?? "");
    if (index < 0) throw new ArgumentError(`choose one of the functions ${names.join(", ")}`);
    return index;
  }

  /**
   * @param {Bytes} key A secret or a public one.
   * @param {string | undefined} name
   * @param {unknown[]} values One for each encrypted parameter.
   */
  encryptAll(key, name, values) {
    const signature = this.functions[this.indexOf(name)];
    const names = signature.parameters.filter((own) => !own.isClear).map((own) => own.name);
    if (values.length !== names.length)
      throw new ArgumentError(
        `${signature.name} takes the encrypted arguments (${names.join(", ")}),` +
          ` but was given ${values.length}`,
      );
    const files = names.map((own, place) => this.encrypt(key, name, own, values[place]));
    return joined(files, "a value");
  }

  /**
   * @param {Bytes} key
   * @param {string | undefined} name
   * @param {string} parameter
   * @param {unknown} value
   */
  encrypt(key, name, parameter, value) {
    const asJson = () => new TextEncoder().encode(stringify(value, `argument '${parameter}'`));
    const file = value instanceof ArgumentFile ? value : new ArgumentFile("", asJson());
    const index = this.indexOf(name);
    return joined(call("encrypt", this.file, key, index, parameter, file.name, file.bytes), "");
  }
}
