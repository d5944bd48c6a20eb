import { ArgumentError, KeyMismatchError } from "./errors.js";
import { parse } from "./json.js";
import { makeEvaluationKeys } from "./keygen.js";
import { Program } from "./program.js";
import { PublicKey } from "./public-key.js";
import { asBytes, call, joined, keySetOf } from "./runtime.js";

/** @import { Bytes, Progress } from "./types.js" */
/** @typedef {{ secretKey?: Uint8Array | ArrayBuffer, evaluationKeys?: Uint8Array | ArrayBuffer }} Keys */

/** Makes keys, encrypts arguments and decrypts results. */
export class Client {
  #keys;
  #name;

  /**
   * Use `load`, or `RemoteServer.downloadClient`.
   * @param {Program} program
   * @param {{ secret?: Bytes, evaluation?: Bytes }} keys
   * @param {string} [name]
   */
  constructor(program, keys, name) {
    this.program = program;
    this.#keys = keys;
    this.#name = name;
  }

  /**
   * @param {Uint8Array | ArrayBuffer} file A program, or the client's half of one.
   * @param {Keys} [keys] Earlier ones.
   */
  static load(file, { secretKey, evaluationKeys } = {}) {
    const program = new Program(file);
    if (secretKey === undefined) return new Client(program, {});
    const secret = new Uint8Array(asBytes(secretKey, "the secret key"));
    call("checkSecretKey", program.file, secret);
    const evaluation = evaluationKeys && asBytes(evaluationKeys, "the evaluation keys");
    if (evaluation && keySetOf(evaluation) !== keySetOf(secret))
      throw new KeyMismatchError("the evaluation keys are those of another secret key");
    return new Client(program, { secret, evaluation });
  }

  /**
   * The client of one of the program's functions. It shares the keys.
   * @param {string} name
   */
  function(name) {
    this.program.indexOf(name);
    return new Client(this.program, this.#keys, name);
  }

  get signature() {
    return this.program.functions[this.program.indexOf(this.#name)];
  }

  /**
   * Makes whichever keys it lacks.
   * @param {Progress} [progress]
   */
  async keygen(progress = {}) {
    this.#keys.secret ??= call("makeSecretKey", this.program.file);
    if (this.#keys.evaluation) return;
    const made = await makeEvaluationKeys(this.#secret, progress);
    this.#keys.evaluation ??= made;
  }

  get #secret() {
    if (!this.#keys.secret) throw new ArgumentError("there are no keys yet: await keygen()");
    return this.#keys.secret;
  }

  /** The file of the key that decrypts. Keep it to yourself. */
  get secretKey() {
    return this.#secret.slice();
  }

  /** The file of the keys that a server needs. */
  get evaluationKeys() {
    if (!this.#keys.evaluation)
      throw new ArgumentError("there are no evaluation keys yet: await keygen()");
    return this.#keys.evaluation;
  }

  /** Lets others encrypt. The program must be compiled with public_key=True. */
  get publicKey() {
    return new PublicKey(call("makePublicKey", this.program.file, this.#secret), this.#name);
  }

  /** The name that its keys and values share. */
  get keySet() {
    return keySetOf(this.#secret);
  }

  /** @param {unknown[]} values One for each encrypted parameter, in order. */
  encrypt(...values) {
    return this.program.encryptAll(this.#secret, this.#name, values);
  }

  /**
   * @param {string} parameter
   * @param {unknown} value
   */
  encryptArgument(parameter, value) {
    return this.program.encrypt(this.#secret, this.#name, parameter, value);
  }

  /**
   * Gives what the function returned, or throws `Raised`.
   * @param {Uint8Array | ArrayBuffer | Uint8Array[] | null} results
   */
  decrypt(results) {
    if (results === null) return null;
    const index = this.program.indexOf(this.#name);
    const files = joined(results, "a result");
    return parse(call("decrypt", this.program.file, this.#secret, index, files));
  }
}
