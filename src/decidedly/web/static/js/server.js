// Every call to the server. A failure is an Error whose message can be shown as it is.

import { tokenHeader } from "./token.js";

const UNREACHABLE = "The server does not answer. Check that `decidedly ui` is still running.";

/** Fetches a route of the API. A refusal is thrown, with its HTTP `status`. */
export async function call(route, options = {}) {
  const headers = { ...options.headers, ...tokenHeader() };
  const response = await fetch(`api/${route}`, { ...options, headers }).catch(throwUnreachable);
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  const { status } = response;
  const message = refusal.error ?? `The server answered ${status}; see its terminal.`;
  throw Object.assign(new Error(message), { status });
}

function throwUnreachable() {
  throw new Error(UNREACHABLE);
}

/** Yields the value of each line of a response, as soon as the line is complete. */
async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { value, done } = await reader.read().catch(throwUnreachable);
    if (done) return;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

/** Passes on a run's messages, and throws the one that says that it failed. */
async function* untilFailure(messages) {
  for await (const message of messages) {
    if (message.type === "failed") throw new Error(message.error);
    yield message;
  }
}

/** Returns the models, composers and defaults from which the page builds its controls. */
export async function fetchConfig() {
  return (await call("config")).json();
}

/**
 * Starts a run, and returns its `messages` and a function to `control` it with "pause", "step",
 * "resume" or "stop". Aborting `signal` closes the connection, which cancels the run.
 */
export async function startRun(route, body, signal) {
  const response = await call(route, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  });
  const id = response.headers.get("X-Run");
  return {
    messages: untilFailure(jsonLines(response)),
    // A command fails only if the run has ended or the server has gone, and `messages` says so.
    control: (command) => call(`runs/${id}/${command}`, { method: "POST" }).catch(() => {}),
  };
}

function upload(route, file) {
  return call(`${route}?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
}

/** Has the server check an options file, and returns the `file` as text with its `fields`. */
export async function openOptions(file) {
  return (await upload("options", file)).json();
}

/** Has the server check a schema, and returns the `file` as text with its `fields`. */
export async function openSchema(file) {
  return (await upload("schema", file)).json();
}

/** Has the server check a trace, and returns its events. */
export async function openTrace(file) {
  const events = [];
  for await (const event of jsonLines(await upload("trace", file))) events.push(event);
  return events;
}
