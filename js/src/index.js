export { Client } from "./client.js";
export {
  ArgumentError,
  FormatError,
  KeyMismatchError,
  LutsmithError,
  Raised,
  ServerError,
} from "./errors.js";
export { Model } from "./model/model.js";
export { ArgumentFile } from "./program.js";
export { PublicKey } from "./public-key.js";
export { connect, RemoteServer } from "./server.js";
export { forgetKeys, loadKeys, saveKeys } from "./storage.js";

/** @typedef {import("./types.js").Signature} Signature */
/** @typedef {import("./types.js").Type} Type */
