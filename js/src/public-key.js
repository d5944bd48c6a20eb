import { Program } from "./program.js";
import { asBytes, call } from "./runtime.js";

/** Lets anyone encrypt arguments for the holder of a secret key. */
export class PublicKey {
  #name;

  /**
   * Use `load`, `Client.publicKey` or `RemoteServer.downloadPublicKey`.
   * @param {import("./types.js").Bytes} file
   * @param {string} [name]
   */
  constructor(file, name) {
    this.file = file;
    this.program = new Program(call("programOfPublicKey", file));
    this.#name = name;
  }

  /** @param {Uint8Array | ArrayBuffer} file */
  static load(file) {
    return new PublicKey(asBytes(file, "a public key"));
  }

  /**
   * The same key, for one of the program's functions.
   * @param {string} name
   */
  function(name) {
    this.program.indexOf(name);
    return new PublicKey(this.file, name);
  }

  /** @param {unknown[]} values One for each encrypted parameter, in order. */
  encrypt(...values) {
    return this.program.encryptAll(this.file, this.#name, values);
  }

  /**
   * @param {string} parameter
   * @param {unknown} value The argument, or one element of it.
   */
  encryptArgument(parameter, value) {
    return this.program.encrypt(this.file, this.#name, parameter, value);
  }
}
