// Calls to the REST interface. Paths are relative, so that the page also works below a proxy's prefix.

import { askForKey, authorization } from "./key.js";

export const get = (path) => call("GET", path).then(parsed);

export const post = (path, body) => call("POST", path, body).then(parsed);

/** Store a file on the server. `onProgress` hears the share that was sent. */
export function upload(file, onProgress) {
  const form = new FormData();
  form.append("file", file);
  return call("POST", "files", form, onProgress).then(parsed);
}

/** Have the browser save an answer, under the name that the server gives it or else the path's last part. */
export async function download(path, body) {
  const answer = await call(body ? "POST" : "GET", path, body);
  const [, name] =
    /filename\*?=(?:utf-8'')?"?([^"]+)/.exec(answer.getResponseHeader("Content-Disposition")) ?? [];
  save(answer.response, decodeURIComponent(name ?? path.split("/").at(-1)));
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** One of the page's own files, as if the user had chosen it. */
export async function bundledFile(path) {
  return new File([(await call("GET", `static/${path}`)).response], path.split("/").at(-1));
}

/** Resolves to the finished request, or rejects with the cause that the server names. */
export async function call(method, path, body, onProgress) {
  const offered = authorization();
  const answer = await send(method, path, body, offered, onProgress);
  if (answer.status < 400) return answer;
  const problem = await parsed(answer).catch(() => ({ detail: `The server answered ${answer.status}.` }));
  if (answer.status === 401) {
    const cause = offered
      ? problem.detail
      : "Whoever runs the server has it. This tab keeps it until it closes.";
    if (authorization() !== offered || (await askForKey(cause))) return call(method, path, body, onProgress);
    throw new Error("This server answers only with a key.");
  }
  throw Object.assign(new Error(problem.detail), { status: answer.status });
}

const parsed = async (answer) => JSON.parse(await answer.response.text());

// Unlike fetch, XMLHttpRequest reports how far an upload has come.
function send(method, path, body, key, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const asJson = body !== undefined && !(body instanceof FormData);
    request.open(method, path);
    request.responseType = "blob";
    if (key) request.setRequestHeader("Authorization", key);
    if (asJson) request.setRequestHeader("Content-Type", "application/json");
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onload = () => resolve(request);
    request.onerror = () => reject(new Error("The server does not answer. Is it still running?"));
    request.send(asJson ? JSON.stringify(body) : body);
  });
}
