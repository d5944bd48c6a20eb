// Makes the evaluation keys of the secret key that it is sent.
import { nodeModule } from "./host.js";

const port = nodeModule("worker_threads")?.parentPort ?? globalThis;

port.onmessage = async (/** @type {MessageEvent} */ event) => {
  try {
    // Only now, since a browser drops a message that comes while a module is loading.
    const { call } = await import("./runtime.js");
    const report = (/** @type {number} */ fraction) => port.postMessage({ fraction });
    const file = call("makeEvaluationKeys", event.data, report);
    port.postMessage({ file }, [file.buffer]);
  } catch (thrown) {
    const { name, message } = /** @type {Error} */ (thrown);
    port.postMessage({ error: name, message });
  }
};
