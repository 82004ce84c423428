// Every call to the server. A failure is an Error whose message can be shown as it is.

const UNREACHABLE = "The server does not answer. Check that `decidedly ui` is still running.";

export async function call(route, options) {
  const response = await fetch(`api/${route}`, options).catch(lostContact);
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  const { status } = response;
  const message = refusal.error ?? `The server answered ${status}; see its terminal.`;
  throw Object.assign(new Error(message), { status });
}

function lostContact() {
  throw new Error(UNREACHABLE);
}

async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { value, done } = await reader.read().catch(lostContact);
    if (done) return;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

async function* untilFailure(messages) {
  for await (const message of messages) {
    if (message.type === "failed") throw new Error(message.error);
    yield message;
  }
}

export async function fetchConfig() {
  return (await call("config")).json();
}

/**
 * Starts a run. It has `messages` to read, and takes an `order`: pause, step, resume or stop.
 * Aborting `signal` hangs up, which cancels it.
 */
export async function startRun(route, asked, signal) {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify(asked);
  const response = await call(route, { method: "POST", headers, body, signal });
  const id = response.headers.get("X-Run");
  return {
    messages: untilFailure(jsonLines(response)),
    // An order fails only if the run has ended or the server has gone, and `messages` says so.
    order: (order) => call(`runs/${id}/${order}`, { method: "POST" }).catch(() => {}),
  };
}

function upload(route, file) {
  return call(`${route}?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
}

export async function openOptions(file) {
  return (await upload("options", file)).json();
}

export async function openTrace(file) {
  const events = [];
  for await (const event of jsonLines(await upload("trace", file))) events.push(event);
  return events;
}
