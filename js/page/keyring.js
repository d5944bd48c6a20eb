// The keys that this browser has for the server's program.
import { Client, KeyMismatchError, LutsmithError, loadKeys, saveKeys } from "../src/index.js";

/** @import { RemoteServer } from "../src/index.js" */
/** @typedef {(stage: string) => import("../src/types.js").Progress} Stages */

export class Keyring {
  hasSecret = false;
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
    const { service, key_set } = server.about;
    const name = service ? key_set : keyring.client.program.identity;
    // A browser may deny a page all storage.
    const keys = name && keyring.decrypts && (await loadKeys(name).catch(() => undefined));
    if (keys) {
      keyring.client = Client.load(keyring.client.program.file, keys);
      keyring.hasSecret = keyring.isStored = true;
    }
    return keyring;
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
    Object.assign(this, { client, hasSecret: true, isStored: false });
    if (key_set) await this.#store(key_set, { secretKey: client.secretKey });
  }

  /**
   * @param {string} name
   * @param {import("../src/storage.js").StoredKeys} keys
   */
  async #store(name, keys) {
    await saveKeys(name, keys).catch(() => {});
    const kept = await loadKeys(name).catch(() => undefined);
    this.isStored = String(kept?.secretKey) === String(keys.secretKey);
  }

  /**
   * Makes and sends whatever a call needs.
   * @param {Stages} stage
   * @returns {Promise<Client | import("../src/index.js").PublicKey>} What encrypts.
   */
  async prepare(stage) {
    const { server, client } = this;
    const { service, key_set } = server.about;
    if (!this.decrypts) return server.downloadPublicKey();
    if (key_set && !this.hasSecret) throw new LutsmithError(this.status);
    if (key_set) return client;
    await client.keygen(stage("Making keys in this browser"));
    this.hasSecret = true;
    if (!this.isStored && service)
      await this.#store(client.keySet, { secretKey: client.secretKey });
    else if (!this.isStored) await this.#store(client.program.identity, client);
    const publicKey = service && client.program.hasPublicKey ? client.publicKey : undefined;
    await server.uploadKeys(client.evaluationKeys, {
      publicKey,
      ...stage("Sending the evaluation keys"),
    });
    return client;
  }
}
