// The page that `lutsmith serve` makes of any program.
import { connect, Raised, ServerError } from "../src/index.js";
import { hexadecimal } from "../src/runtime.js";
import { byId, element, sizeText, valueText } from "./elements.js";
import { formOf } from "./forms.js";
import { Keyring } from "./keyring.js";
import { withProgress } from "./progress.js";

/** @import { Form } from "./forms.js" */

/** Long enough for a server to restart. */
const RETRY_SECONDS = 20;
const SHOWN_BYTES = 16;

/** @type {Keyring} */
let keyring;
/** @type {Form} */
let form;
/**
 * The call that has had no answer. Sent again as it is, it takes effect only once.
 * @type {{ inputs: string, sent: Uint8Array, idempotencyKey: string } | undefined}
 */
let unanswered;

/** @param {() => unknown} action */
function showingErrors(action) {
  return async (/** @type {Event | undefined} */ event) => {
    event?.preventDefault();
    byId("error").textContent = "";
    try {
      await action();
    } catch (thrown) {
      const { name, message } = /** @type {Error} */ (thrown);
      const isLost = name === "AbortError" || (thrown instanceof ServerError && !thrown.status);
      const advice =
        isLost && unanswered && keyring.server.about.service
          ? " The call may have taken effect. If you run it again unchanged, it counts only once."
          : "";
      byId("error").textContent =
        (name === "AbortError" ? "Cancelled." : `Error: ${message}.`) + advice;
    }
    if (!keyring) return;
    byId("key-status").textContent = keyring.status;
    byId("key-actions").hidden = !keyring.decrypts;
    byId("export").hidden = byId("forget").hidden = !keyring.hasSecret;
  };
}

async function signIn() {
  const token = byId("token").value.trim();
  const server = await connect(new URL(".", location.href), { token, retrySeconds: RETRY_SECONDS });
  keyring = await Keyring.open(server);
  sessionStorage.setItem("token", token);
  const names = Object.keys(server.about.functions);
  const title =
    server.about.service ??
    (keyring.client.program.data.codec ? "A private prediction" : names.join(", "));
  byId("title").textContent = document.title = title;
  byId("function").replaceChildren(
    ...names.map((name) => element("option", { value: name }, name)),
  );
  byId("choosing").hidden = names.length === 1 && !server.about.service;
  byId("sign-in").hidden = true;
  byId("keys").hidden = false;
  if (!names.length) throw new Error(`the token of ${server.about.user} allows no method`);
  chooseFunction();
  byId("call").hidden = false;
  Object(
    byId("call").querySelector(
      names.length > 1 ? "select" : "#arguments :is(input, select, textarea), button",
    ),
  ).focus();
}

function chooseFunction() {
  const name = byId("function").value;
  form = formOf(keyring.client.function(name), keyring.server.about.functions[name]);
  byId("arguments").replaceChildren(...form.nodes);
  byId("outcome").hidden = true;
}

/**
 * @param {string} what
 * @param {Uint8Array | null} file
 */
function seenFile(what, file) {
  // A constant result, such as None, needs no mask, and so ends in zeros.
  if (!file?.subarray(-SHOWN_BYTES).some(Boolean)) return [];
  const sample = hexadecimal(file.subarray(-SHOWN_BYTES)).replace(/../g, " $&");
  return [
    element("dt", {}, what),
    element("dd", {}, sizeText(file.length), element("code", {}, `…${sample}`)),
  ];
}

/** @param {import("./keyring.js").Stages} stage */
async function run(stage) {
  const [name, { read, show }] = [byId("function").value, form];
  byId("outcome").hidden = true;
  const { values, clear } = await read();
  const key = await keyring.prepare(stage);
  const { server, client, decrypts } = keyring;
  const inputs = valueText([name, values, clear]);
  if (unanswered?.inputs !== inputs || !server.about.service) {
    const idempotencyKey = hexadecimal(crypto.getRandomValues(new Uint8Array(16)));
    unanswered = { inputs, sent: key.function(name).encrypt(...values), idempotencyKey };
  }
  const { sent, idempotencyKey } = unanswered;
  const evaluationKeys = server.about.service ? undefined : client.evaluationKeys;
  const start = performance.now();
  const progress = stage("The server is computing on your encrypted arguments");
  const results = await server
    .function(name)
    .run(sent, { evaluationKeys, clear, idempotencyKey, ...progress });
  unanswered = undefined;
  const seconds = ((performance.now() - start) / 1000).toFixed(2);

  let [title, text] = [`Done in ${seconds} s`, "Only the owner can decrypt what came of it."];
  try {
    if (decrypts)
      [title, text] = [`The result, in ${seconds} s`, show(client.function(name), results)];
  } catch (error) {
    if (!(error instanceof Raised)) throw error;
    [title, text] = [
      "It raised an exception, and the server cannot tell",
      `${error.kind}: ${error.message}`,
    ];
  }
  byId("outcome-title").textContent = title;
  byId("result").textContent = text;
  const given = Object.keys(clear).length ? `, with ${valueText(clear)}` : "";
  byId("seen").replaceChildren(
    ...seenFile("Your encrypted arguments", sent),
    element("dt", {}, "In the clear"),
    element("dd", {}, `That ${server.about.user} called ${name}${given}`),
    ...seenFile("Its encrypted answer", results),
    ...seenFile("Evaluation keys, which compute but cannot decrypt", evaluationKeys ?? null),
  );
  byId("outcome").hidden = false;
  byId("outcome").focus();
}

async function importKey() {
  const file = byId("import").files?.[0];
  if (file) await keyring.import(await file.arrayBuffer());
}

byId("sign-in").onsubmit = showingErrors(signIn);
byId("function").onchange = showingErrors(chooseFunction);
byId("call").onsubmit = showingErrors(() => withProgress(run));
byId("export").onclick = showingErrors(() => keyring.export());
byId("forget").onclick = showingErrors(() => keyring.forget());
byId("import").onchange = showingErrors(importKey);
byId("sign-out").onclick = () => {
  sessionStorage.removeItem("token");
  location.reload();
};
byId("connect").disabled = false;
if (sessionStorage.getItem("token")) {
  byId("token").value = sessionStorage.getItem("token") ?? "";
  showingErrors(signIn)(undefined);
}
