// The client of `lutsmith serve`.
import { Client } from "./client.js";
import { Connection, pause } from "./connection.js";
import { ArgumentError, KeyMismatchError, ServerError } from "./errors.js";
import { stringify } from "./json.js";
import { PublicKey } from "./public-key.js";
import { asBytes, hexadecimal, joined, keySetOf } from "./runtime.js";

/** @import { Bytes, Progress } from "./types.js" */

/**
 * @typedef {object} About
 * @property {string} user
 * @property {boolean} is_owner
 * @property {Record<string, string[]>} functions Those that the token may call, each with the
 *   clear arguments that a call may give.
 * @property {string | null} service The class's name.
 * @property {string | null} key_set A service's, once it has keys.
 * @property {boolean} has_public_key
 */

/**
 * @typedef {object} RunOptions
 * @property {Uint8Array} [evaluationKeys] A service needs them only once.
 * @property {Record<string, unknown>} [clear] Clear and public arguments, by name.
 * @property {string} [idempotencyKey] A service runs a call with the same key only once.
 */

const PART_BYTES = 4 * 2 ** 20;
const POLL_MS = 100;
const [NOT_FOUND, GONE] = [404, 410];

/** The bytes at 12 tell a file's kind. Checking them keeps a secret key from being sent. */
const KINDS = { "evaluation keys": 4, "encrypted values": 5, "a public key": 6 };

/**
 * @param {unknown} given
 * @param {keyof typeof KINDS} what
 */
function fitToSend(given, what) {
  const file = asBytes(given, what);
  const header = new DataView(file.buffer, file.byteOffset, file.length);
  for (let at = 0; at < file.length; ) {
    if (at + 80 > file.length || header.getUint32(at + 12, true) !== KINDS[what])
      throw new ArgumentError(`expected ${what}, but these bytes hold something else`);
    at += 80 + Number(header.getBigUint64(at + 32, true) + header.getBigUint64(at + 40, true));
  }
  return file;
}

/** @param {Uint8Array} keys */
function pathOf(keys) {
  return `keys/${hexadecimal(keys.subarray(48, 80))}`;
}

export class RemoteServer {
  #connection;
  #name;

  /**
   * Use `connect`.
   * @param {Connection} connection
   * @param {About} about
   * @param {string} [name]
   */
  constructor(connection, about, name) {
    this.#connection = connection;
    this.about = about;
    this.#name = name;
  }

  /**
   * The same connection, for one of the program's functions.
   * @param {string} name
   */
  function(name) {
    return new RemoteServer(this.#connection, this.about, name);
  }

  /** Brings `about` up to date. */
  async refresh() {
    Object.assign(this.about, await this.#connection.json("GET", "program"));
  }

  /**
   * Gives a service that has its evaluation keys the public key to hand out.
   * @param {PublicKey} publicKey
   */
  async uploadPublicKey(publicKey) {
    const body = fitToSend(publicKey.file, "a public key");
    await this.#connection.request("PUT", "public-key", { body });
    this.about.has_public_key = true;
  }

  /** @param {import("./client.js").Keys} [keys] Earlier ones. */
  async downloadClient(keys) {
    const query = { language: "javascript" };
    const client = Client.load(await this.#connection.request("GET", "client", { query }), keys);
    return this.#name ? client.function(this.#name) : client;
  }

  /** The public key that a service's owner has uploaded. */
  async downloadPublicKey() {
    const key = PublicKey.load(await this.#connection.request("GET", "public-key"));
    return this.#name ? key.function(this.#name) : key;
  }

  /**
   * Sends what the server lacks of the keys. `run` does so by itself.
   * @param {Uint8Array} evaluationKeys
   * @param {Progress & { publicKey?: PublicKey }} [options] A service hands out its `publicKey`.
   */
  async uploadKeys(evaluationKeys, { publicKey, onProgress, signal } = {}) {
    const keys = fitToSend(evaluationKeys, "evaluation keys");
    const { service, key_set: held } = await this.#connection.json("GET", "program", { signal });
    if (held && held !== keySetOf(keys))
      throw new KeyMismatchError(
        `${service} is encrypted under key set ${held}, not ${keySetOf(keys)}`,
      );
    if (!held) await this.#send(keys, { onProgress, signal });
    if (service) this.about.key_set = keySetOf(keys);
    if (publicKey) await this.uploadPublicKey(publicKey);
  }

  /**
   * @param {Bytes} keys
   * @param {Progress} progress
   */
  async #send(keys, { onProgress, signal }) {
    const path = pathOf(keys);
    let { received, size } = await this.#connection.json("GET", path, { signal });
    if (size !== keys.length)
      throw new KeyMismatchError("the keys were made for a program with other parameters");
    while (received < size) {
      const body = keys.subarray(received, received + PART_BYTES);
      const parts = { body, query: { start: received }, signal };
      ({ received } = await this.#connection.json("PATCH", path, parts));
      onProgress?.(received / size);
    }
  }

  /**
   * Makes the server forget the keys.
   * @param {Uint8Array} evaluationKeys
   */
  async deleteKeys(evaluationKeys) {
    await this.#connection.request("DELETE", pathOf(fitToSend(evaluationKeys, "evaluation keys")));
  }

  /**
   * Gives the encrypted results. A service gives null to all but its owner.
   * @param {Uint8Array | Uint8Array[]} [values] Encrypted arguments.
   * @param {RunOptions & Progress} [options]
   * @returns {Promise<Bytes | null>}
   */
  async run(values = [], options = {}) {
    const { clear = {}, onProgress, signal } = options;
    const { idempotencyKey = hexadecimal(crypto.getRandomValues(new Uint8Array(16))) } = options;
    if (typeof idempotencyKey !== "string" || !/^[!-~]([ -~]*[!-~])?$/.test(idempotencyKey))
      throw new ArgumentError("an idempotency key must be printable ASCII");
    const keys = options.evaluationKeys && fitToSend(options.evaluationKeys, "evaluation keys");
    const text = new TextEncoder().encode(stringify(clear, "a clear argument"));
    const parts = {
      body: joined([text, fitToSend(joined(values, "an argument"), "encrypted values")], ""),
      query: { function: this.#name, clear_bytes: text.length, job: Boolean(onProgress) },
      headers: { "Idempotency-Key": idempotencyKey },
      signal,
    };
    if (keys && this.about.service && this.about.key_set !== keySetOf(keys))
      await this.uploadKeys(keys, { signal });
    const path = keys && !this.about.service ? `${pathOf(keys)}/run` : "run";
    // A server that restarts forgets its jobs, and may forget the keys.
    for (let triesLeft = 3; ; --triesLeft) {
      try {
        const results = onProgress
          ? await this.#follow(await this.#connection.json("POST", path, parts), options)
          : await this.#connection.request("POST", path, parts);
        return results.length ? results : null;
      } catch (error) {
        const status = error instanceof ServerError && triesLeft > 0 && error.status;
        if (status === GONE && keys) await this.uploadKeys(keys, { signal });
        else if (status !== NOT_FOUND || !onProgress) throw error;
      }
    }
  }

  /**
   * @param {{ job: string, state: string, progress: number }} job
   * @param {Progress} progress
   */
  async #follow(job, { onProgress, signal }) {
    const path = `jobs/${encodeURIComponent(job.job)}`;
    try {
      for (let wait = 10; ["waiting", "running"].includes(job.state); wait *= 2) {
        onProgress?.(job.progress);
        await pause(Math.min(wait, POLL_MS));
        job = await this.#connection.json("GET", path, { signal });
      }
    } catch (error) {
      if (signal?.aborted) await this.#connection.request("DELETE", path).catch(() => {});
      throw error;
    }
    return this.#connection.request("GET", `${path}/result`, { signal });
  }
}

/**
 * @param {string | URL} url Where `lutsmith serve` answers.
 * @param {{ token: string, retrySeconds?: number }} options A request is repeated for
 *   `retrySeconds` while the server is away or busy.
 */
export async function connect(url, { token, retrySeconds = 0 } = { token: "" }) {
  const connection = new Connection(url, token, retrySeconds);
  return new RemoteServer(connection, await connection.json("GET", "program"));
}
