// The table routes. Calls go one at a time, in order, so that no reply undoes a later label.

import { download } from "../parts.js";
import { call, startRun } from "../server.js";

let latest = Promise.resolve();

function inTurn(request) {
  const reply = latest.then(request);
  latest = reply.catch(() => {});
  return reply;
}

const route = ({ id, setup }, rest, query) =>
  `tables/${id}/${rest}?${new URLSearchParams({ setup, ...query })}`;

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

export const listTables = () => send("tables");
export const addSample = () => post("tables/sample");
export const deleteTable = (id) => send(`tables/${id}`, { method: "DELETE" });
export const fetchTable = (id, known = "") => send(`tables/${id}?setup=${known}`);
export const saveLabel = (table, label) => post(route(table, "label"), label);
export const saveSettings = (table, settings) => post(route(table, "settings"), settings);

export const addTable = (file) =>
  send(`tables?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });

export const loadQuestions = (table, file) =>
  send(route(table, "questions", { name: file.name }), { method: "POST", body: file });

export const startJob = (table, job, signal) =>
  inTurn(() => startRun(route(table, `jobs/${job}`), {}, signal));

export function downloadFile(table, kind) {
  return send(route(table, `files/${kind}`), {}, async (response) => {
    const stem = table.name.replace(/\.[^.]*$/, "");
    download(`${stem}-${response.headers.get("X-Ending")}`, [await response.blob()]);
  });
}
