// Sends a client's requests. Each is safe to repeat, so one that gets no answer is sent again.
import { ArgumentError, errorsByName, ServerError } from "./errors.js";

/**
 * @typedef {object} Parts
 * @property {Record<string, string | number | boolean | undefined>} [query]
 * @property {Record<string, string>} [headers]
 * @property {import("./types.js").Bytes} [body]
 * @property {AbortSignal} [signal]
 */

const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 1000;
const BUSY = [502, 503];

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** @param {Uint8Array} body */
function objectIn(body) {
  try {
    return Object(JSON.parse(new TextDecoder().decode(body)));
  } catch {
    return undefined;
  }
}

/**
 * @param {Response} response
 * @param {Uint8Array} body
 */
function refusal({ status, statusText }, body) {
  const { error, message = `the server answered ${status} ${statusText}` } = objectIn(body) ?? {};
  const Known = errorsByName.get(error);
  return Known ? new Known(message) : new ServerError(message, status);
}

export class Connection {
  #token;

  /**
   * @param {string | URL} url
   * @param {string} token
   * @param {number} retrySeconds
   */
  constructor(url, token, retrySeconds) {
    if (!URL.canParse(url)) throw new ArgumentError(`${url} is not a URL`);
    if (typeof token !== "string" || !/^[!-~]+$/.test(token))
      throw new ArgumentError("give the server's token: printable ASCII, without spaces");
    this.base = new URL(url);
    this.base.pathname = this.base.pathname.replace(/\/?$/, "/");
    this.#token = token;
    this.retrySeconds = retrySeconds;
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {Parts} parts
   */
  async request(method, path, { query = {}, headers, body, signal } = {}) {
    const url = new URL(path, this.base);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const all = { ...headers, Authorization: `Bearer ${this.#token}` };
    const deadline = performance.now() + 1000 * this.retrySeconds;
    for (let wait = FIRST_PAUSE_MS; ; wait = Math.min(2 * wait, LONGEST_PAUSE_MS)) {
      let failure;
      try {
        const response = await fetch(url, {
          method,
          headers: all,
          body,
          signal,
          cache: "no-store",
        });
        const answer = new Uint8Array(await response.arrayBuffer());
        if (response.ok) return answer;
        failure = refusal(response, answer);
      } catch (error) {
        signal?.throwIfAborted();
        failure = new ServerError(`no answer from ${this.base}: ${Object(error).message}`);
      }
      const mayPass = failure instanceof ServerError && BUSY.includes(failure.status ?? BUSY[0]);
      // The server may have closed a kept connection just then, so there is always a second try.
      if (!mayPass || (wait > FIRST_PAUSE_MS && performance.now() + wait > deadline)) throw failure;
      await pause(wait);
    }
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {Parts} [parts]
   */
  async json(method, path, parts) {
    const answer = objectIn(await this.request(method, path, parts));
    if (!answer) throw new ServerError(`${this.base} is not a Lutsmith server`, 200);
    return answer;
  }
}
