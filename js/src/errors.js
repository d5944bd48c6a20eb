export class LutsmithError extends Error {
  name = "LutsmithError";
}

/** A value is not of its type, or a call is malformed. */
export class ArgumentError extends LutsmithError {
  name = "ArgumentError";
}

/** A file is damaged, of another kind, or too new. */
export class FormatError extends LutsmithError {
  name = "FormatError";
}

/** Keys, values and programs do not belong together. */
export class KeyMismatchError extends LutsmithError {
  name = "KeyMismatchError";
}

export class ServerError extends LutsmithError {
  name = "ServerError";

  /**
   * @param {string} message
   * @param {number} [status] Of HTTP. There is none if the server did not answer.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** The encrypted function raised an exception. */
export class Raised extends LutsmithError {
  name = "Raised";

  /**
   * @param {string} message
   * @param {string} kind Python's class, such as ValueError.
   * @param {string} place The file and the line.
   */
  constructor(message, kind, place) {
    super(message);
    this.kind = kind;
    this.place = place;
  }
}

/** The errors that the runtime, a worker or a server may name. */
export const errorsByName = new Map(
  Object.entries({ ArgumentError, FormatError, KeyMismatchError }),
);
