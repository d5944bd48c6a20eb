import { errorsByName, LutsmithError } from "./errors.js";
import { nodeModule } from "./host.js";

/** @import { Bytes, Progress } from "./types.js" */

/**
 * @param {(message: any) => void} onMessage
 * @param {(error: Error) => void} onError
 * @returns {Worker}
 */
function startWorker(onMessage, onError) {
  const threads = nodeModule("worker_threads");
  if (threads) {
    // The parent's own flags, such as --eval, may make no sense to a worker.
    const worker = new threads.Worker(new URL("./worker.js", import.meta.url), { execArgv: [] });
    return worker.on("message", onMessage).on("error", onError);
  }
  // Bundlers look for this very expression.
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  worker.onmessage = (event) => onMessage(event.data);
  worker.onerror = () => onError(new LutsmithError("the worker that makes keys could not start"));
  return worker;
}

/**
 * Works on another thread, whose memory goes when it ends.
 * @param {Bytes} secretKey
 * @param {Progress} progress
 * @returns {Promise<Bytes>}
 */
export async function makeEvaluationKeys(secretKey, { onProgress, signal }) {
  signal?.throwIfAborted();
  let stop = () => {};
  try {
    const keys = await new Promise((resolve, reject) => {
      const worker = startWorker(({ fraction, file, error, message }) => {
        if (error) reject(new (errorsByName.get(error) ?? LutsmithError)(message));
        else if (file) resolve(file);
        else onProgress?.(fraction);
      }, reject);
      const abort = () => reject(signal?.reason);
      signal?.addEventListener("abort", abort);
      stop = () => {
        signal?.removeEventListener("abort", abort);
        worker.terminate();
      };
      worker.postMessage(secretKey);
    });
    onProgress?.(1);
    return keys;
  } finally {
    stop();
  }
}
