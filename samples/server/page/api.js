// Requests to the server. openapi.yaml describes the routes, and api.d.ts their answers.
// Every address is relative, since the page may lie under a base path.

/** @typedef {Record<string, string | number | string[] | null | undefined>} Query */

export class ApiError extends Error {
  /**
   * @param {string} message In words for the user.
   * @param {number} code The HTTP status, or 0 if the server did not answer.
   */
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/** @type {(error: unknown, code: number) => boolean} */
export const hasCode = (error, code) => error instanceof ApiError && error.code === code;

/**
 * The address of a picture that an answer names.
 * @param {Picture} route
 */
export const addressOf = (route) => route && `.${route}`;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * `path` with those parts of `query` that are not empty. A list repeats its key.
 * @param {string} path
 * @param {Query} query
 */
export function withQuery(path, query = {}) {
  const params = new URLSearchParams();
  for (const [key, values] of Object.entries(query))
    for (const value of [values].flat()) if (value || value === 0) params.append(key, String(value));
  return String(params) ? `${path}?${params}` : path;
}

/**
 * Throws an ApiError unless the answer is a success.
 * @param {string} path What follows /v1.
 * @param {RequestInit} [options]
 */
export async function request(path, options) {
  const response = await fetch(`v1${path}`, options).catch(() => {
    throw new ApiError("The server does not answer.", 0);
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new ApiError(answer.error ?? `The server answered ${response.status}.`, response.status);
}

/** @type {(path: string, query?: Query) => Promise<any>} */
export const get = async (path, query) => (await request(withQuery(path, query))).json();

/**
 * @param {"POST" | "PUT" | "DELETE"} method
 * @param {string} path
 * @param {object} [body] A file goes as it is, and anything else as JSON.
 */
export async function send(method, path, body) {
  const isFile = body instanceof Blob;
  const headers = { "content-type": isFile ? "application/octet-stream" : "application/json" };
  const content = body && { headers, body: isFile ? body : JSON.stringify(body) };
  return (await request(path, { method, ...content })).json();
}
