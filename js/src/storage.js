// Keeps keys in the browser's IndexedDB, which only pages of the same origin can read.
import { LutsmithError } from "./errors.js";

/** @import { Bytes } from "./types.js" */
/** @typedef {{ secretKey: Bytes, evaluationKeys?: Bytes }} StoredKeys */

/**
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest<T>} act
 * @returns {Promise<T>}
 */
function transact(mode, act) {
  return new Promise((resolve, reject) => {
    if (!globalThis.indexedDB)
      throw new LutsmithError("there is no IndexedDB here: write secretKey to a file instead");
    const opening = indexedDB.open("lutsmith");
    opening.onupgradeneeded = () => opening.result.createObjectStore("keys");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("keys", mode, { durability: "strict" });
      const request = act(transaction.objectStore("keys"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

/**
 * It rejects a name that is taken, since whatever the old key encrypted would be lost.
 * @param {string} name
 * @param {StoredKeys} keys A `Client` will do.
 */
export async function saveKeys(name, { secretKey, evaluationKeys }) {
  await transact("readwrite", (store) => store.add({ secretKey, evaluationKeys }, name));
}

/**
 * @param {string} name
 * @returns {Promise<StoredKeys | undefined>} For `Client.load` or `downloadClient`.
 */
export function loadKeys(name) {
  return transact("readonly", (store) => store.get(name));
}

/** @param {string} name */
export async function forgetKeys(name) {
  await transact("readwrite", (store) => store.delete(name));
}
