// The keys that this browser has for the server's program.
import {
  Client,
  forgetKeys,
  KeyMismatchError,
  LutsmithError,
  loadKeys,
  saveKeys,
} from "../src/index.js";
import { element } from "./elements.js";

/** @import { RemoteServer } from "../src/index.js" */
/** @typedef {(stage: string) => import("../src/types.js").Progress} Stages */

export class Keyring {
  #isKeyed = false;
  isStored = false;

  /**
   * @param {RemoteServer} server
   * @param {Client} client
   */
  constructor(server, client) {
    this.server = server;
    this.client = client;
  }

  /** @param {RemoteServer} server */
  static async open(server) {
    const keyring = new Keyring(server, await server.downloadClient());
    if (keyring.decrypts) await keyring.#restore();
    return keyring;
  }

  /** Under which the browser stores them. */
  get #name() {
    const { service, key_set } = this.server.about;
    return service
      ? (key_set ?? (this.#isKeyed ? this.client.keySet : ""))
      : this.client.program.identity;
  }

  /** Someone else may have given the service its keys meanwhile. */
  get hasSecret() {
    const { key_set } = this.server.about;
    return this.#isKeyed && (!key_set || key_set === this.client.keySet);
  }

  async #restore() {
    // A browser may deny a page all storage.
    const keys = await loadKeys(this.#name).catch(() => undefined);
    if (!keys) return;
    this.client = Client.load(this.client.program.file, keys);
    this.#isKeyed = this.isStored = true;
  }

  /** Starts a download, and returns the file's name. */
  export() {
    const href = URL.createObjectURL(new Blob([this.client.secretKey]));
    const download = `secret-${this.client.keySet.slice(0, 8)}.key`;
    element("a", { href, download }).click();
    URL.revokeObjectURL(href);
    return download;
  }

  async forget() {
    if (!confirm("Without a saved copy, nothing under this key can be decrypted again. Forget it?"))
      return;
    await forgetKeys(this.#name);
    this.client = Client.load(this.client.program.file);
    this.#isKeyed = this.isStored = false;
  }

  /** Whether this user gets results. The others encrypt with the owner's public key. */
  get decrypts() {
    return this.server.about.is_owner || !this.server.about.service;
  }

  get status() {
    const { service, key_set } = this.server.about;
    if (!this.decrypts)
      return "You encrypt with the owner's public key. Only the owner can decrypt.";
    if (!this.hasSecret && key_set)
      return `${service} has its keys. Choose the file of its secret key.`;
    if (!this.hasSecret) return "This browser makes them on the first run.";
    const place = this.isStored ? "is kept in this browser" : "lasts until you close this page";
    const advice = service ? ` Save a copy: without it, the state of ${service} is lost.` : "";
    return `The secret key ${place}, and is never sent.${advice}`;
  }

  /** @param {ArrayBuffer} secretKey */
  async import(secretKey) {
    const client = Client.load(this.client.program.file, { secretKey });
    const { service, key_set } = this.server.about;
    if (key_set && key_set !== client.keySet)
      throw new KeyMismatchError(`this is not the secret key of ${service}`);
    [this.client, this.#isKeyed, this.isStored] = [client, true, false];
    if (key_set) await this.#store({ secretKey: client.secretKey });
  }

  /** @param {import("../src/storage.js").StoredKeys} keys */
  async #store(keys) {
    await saveKeys(this.#name, keys).catch(() => {});
    const kept = await loadKeys(this.#name).catch(() => undefined);
    this.isStored = String(kept?.secretKey) === String(keys.secretKey);
  }

  /**
   * Makes and sends whatever a call needs.
   * @param {Stages} stage
   * @returns {Promise<Client | import("../src/index.js").PublicKey>} What encrypts.
   */
  async prepare(stage) {
    const { server } = this;
    if (!this.decrypts) return server.downloadPublicKey();
    if (server.about.service) return this.#prepareService(stage);
    await this.#makeKeys(stage);
    if (!this.isStored) await this.#store(this.client);
    await server.uploadKeys(this.client.evaluationKeys, stage("Sending the evaluation keys"));
    return this.client;
  }

  /** @param {Stages} stage */
  async #makeKeys(stage) {
    await this.client.keygen(stage("Making keys in this browser"));
    this.#isKeyed = true;
  }

  /** @param {Stages} stage */
  async #prepareService(stage) {
    const { server } = this;
    await server.refresh();
    if (!server.about.key_set) await this.#giveServiceItsKeys(stage);
    if (!this.hasSecret) await this.#restore();
    if (!this.hasSecret) throw new LutsmithError(this.status);
    if (this.client.program.hasPublicKey && !server.about.has_public_key)
      await server.uploadPublicKey(this.client.publicKey);
    return this.client;
  }

  /** @param {Stages} stage */
  async #giveServiceItsKeys(stage) {
    const { server, client } = this;
    await this.#makeKeys(stage);
    const question =
      `${server.about.service} will take this key for good, and without it the state is lost.` +
      ` Your browser is saving it as ${this.export()}. Go on?`;
    if (!confirm(question)) throw new LutsmithError("the service was left without keys");
    await this.#store({ secretKey: client.secretKey });
    try {
      await server.uploadKeys(client.evaluationKeys, stage("Sending the evaluation keys"));
    } finally {
      await server.refresh();
    }
  }
}
