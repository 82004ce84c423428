// Conversations and their traces, kept in the browser's own database. docs/page.md has the format.

const FORMAT = "decidedly-conversation";
const VERSION = 1;

const otherTabs = new BroadcastChannel("conversations");
let opening;

function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function database() {
  if (!opening) {
    const request = indexedDB.open("decidedly", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("conversations", { keyPath: "id" });
      request.result.createObjectStore("traces");
    };
    opening = settled(request);
  }
  return opening;
}

async function read(store, query) {
  return settled(query((await database()).transaction(store).objectStore(store)));
}

async function write(store, change) {
  const transaction = (await database()).transaction(store, "readwrite");
  change(transaction.objectStore(store));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}

export function newConversation() {
  const started = new Date().toISOString();
  return { format: FORMAT, version: VERSION, id: crypto.randomUUID(), started, turns: [] };
}

/** Newest first. Those of another version are counted and left as they are. */
export async function loadConversations() {
  const all = await read("conversations", (store) => store.getAll());
  const known = all.filter(({ format, version }) => format === FORMAT && version === VERSION);
  known.sort((a, b) => b.started.localeCompare(a.started));
  return { known, unknown: all.length - known.length };
}

export function saveConversation(conversation) {
  otherTabs.postMessage(conversation);
  return write("conversations", (store) => store.put(conversation));
}

/** Without this, a tab would save its stale copy over what another had added. */
export function whenSavedElsewhere(listener) {
  otherTabs.onmessage = ({ data }) => listener(data);
}

export async function deleteConversation({ id, turns }) {
  await write("traces", (store) => {
    for (const reply of turns.flatMap((turn) => turn.replies)) store.delete(reply.id);
  });
  await write("conversations", (store) => store.delete(id));
}

export const saveTrace = (replyId, events) =>
  write("traces", (store) => store.put(events, replyId));

export const loadTrace = (replyId) => read("traces", (store) => store.get(replyId));
