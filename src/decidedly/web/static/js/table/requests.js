// The table routes. Calls go one at a time, in order, so that no reply undoes a later label.

import { download } from "../parts.js";
import { call, startRun } from "../server.js";

let latest = Promise.resolve();

function inTurn(request) {
  const reply = latest.then(request);
  latest = reply.catch(() => {});
  return reply;
}

/** Returns a query string of those values that are set. */
function query(values) {
  return new URLSearchParams(Object.entries(values).filter(([, value]) => (value ?? "") !== ""));
}

const route = ({ id, setup }, rest, values) =>
  `tables/${id}/${rest}?${query({ setup, ...values })}`;

function send(address, options, read = (response) => response.json()) {
  return inTurn(async () => {
    const response = await call(address, options);
    return response.status === 204 ? null : read(response);
  });
}

function post(address, body) {
  const headers = { "Content-Type": "application/json" };
  return send(address, { method: "POST", headers, body: JSON.stringify(body) });
}

const upload = (address, file) => send(address, { method: "POST", body: file });

export const listTables = () => send("tables");
export const addSample = () => post("tables/sample");
export const deleteTable = (id) => send(`tables/${id}`, { method: "DELETE" });
export const fetchTable = (id, known = "") => send(`tables/${id}?setup=${known}`);
export const saveLabel = (id, label) => post(`tables/${id}/label`, label);
export const saveSettings = (table, settings) => post(route(table, "settings"), settings);
export const moveLabels = (table, move) => post(route(table, "move"), move);
export const setTeachingUse = (table, use) => post(route(table, "use"), use);
export const rereadTable = (id, layout) => post(`tables/${id}/reading?${query(layout)}`);

/** Returns the stored table's `id`, or the `doubt` that the settings of its `reading` can settle. */
export const addTable = (file, layout) =>
  upload(`tables?${query({ name: file.name, ...layout })}`, file);

/** Returns a form for each question in a file. Nothing is stored. */
export const readForms = (file) => upload(`tables/forms?${query({ name: file.name })}`, file);

export const loadTaught = (table, file) =>
  upload(route(table, "taught", { name: file.name }), file);

/** Unless it is `certain` to hold labels, returns null for a file that seems to be a table. */
export const loadLabels = (table, file, { certain, overwrite }) =>
  upload(route(table, "labels", { name: file.name, certain, overwrite }), file);

export const startJob = (table, job, signal) =>
  inTurn(() => startRun(route(table, `jobs/${job}`), {}, signal));

export function downloadFile(table, kind) {
  return send(route(table, `files/${kind}`), {}, async (response) => {
    const stem = table.name.replace(/\.[^.]*$/, "");
    download(`${stem}-${response.headers.get("X-Ending")}`, [await response.blob()]);
  });
}

/** Returns those parts of a question's description that the server takes back as its form. */
export function formOf({ name, type, instructions, options, previous_name, loaded }) {
  return { name, type, instructions, options, previous_name, loaded };
}
