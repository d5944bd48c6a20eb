import { byId } from "./elements.js";

/** Before this share is done, a guess of the time left would be wild. */
const LEAST_FRACTION = 0.03;

/**
 * Shows the progress of some work, and lets the user cancel it.
 * @template T
 * @param {(stage: import("./keyring.js").Stages) => Promise<T>} work
 */
export async function withProgress(work) {
  const stopper = new AbortController();
  byId("cancel").onclick = () => stopper.abort();
  byId("run").disabled = true;
  try {
    return await work((name) => {
      const start = performance.now();
      byId("working").hidden = false;
      byId("stage").textContent = name;
      byId("time-left").textContent = "";
      byId("progress").removeAttribute("value");
      const onProgress = (/** @type {number} */ fraction) => {
        if (fraction < LEAST_FRACTION) return;
        const seconds = ((performance.now() - start) / 1000) * (1 / fraction - 1);
        byId("progress").setAttribute("value", String(fraction));
        byId("time-left").textContent = `About ${Math.ceil(seconds)} s left`;
      };
      return { onProgress, signal: stopper.signal };
    });
  } finally {
    byId("working").hidden = true;
    byId("run").disabled = false;
  }
}
