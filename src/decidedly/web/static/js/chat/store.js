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
  return { known: known.map(completed), unknown: all.length - known.length };
}

/** A reply that does not say which replies it followed is taken to follow those on show. */
function completed(conversation) {
  const shown = conversation.turns.map((turn) => turn.shown);
  const turns = conversation.turns.map((turn, index) => ({
    ...turn,
    replies: turn.replies.map((reply) => ({ follows: shown.slice(0, index), ...reply })),
  }));
  return { ...conversation, turns };
}

/** Unless it `isNew`, it must be there still, so that no tab brings back what another deleted. */
export async function saveConversation(conversation, isNew) {
  let kept = false;
  await write("conversations", (store) => {
    store.count(conversation.id).onsuccess = ({ target }) => {
      kept = isNew || target.result > 0;
      if (kept) store.put(conversation);
    };
  });
  if (kept) otherTabs.postMessage({ saved: conversation });
}

export async function deleteConversation({ id, turns }) {
  await write("conversations", (store) => store.delete(id));
  otherTabs.postMessage({ deleted: id });
  await write("traces", (store) => {
    for (const reply of turns.flatMap((turn) => turn.replies)) store.delete(reply.id);
  });
}

/** Without this, a tab would save its stale copy over what another had added. */
export function whenChangedElsewhere({ onSaved, onDeleted }) {
  otherTabs.onmessage = ({ data: { saved, deleted } }) => {
    if (saved) onSaved(completed(saved));
    if (deleted) onDeleted(deleted);
  };
}

export const saveTrace = (replyId, events) =>
  write("traces", (store) => store.put(events, replyId));

export const loadTrace = (replyId) => read("traces", (store) => store.get(replyId));
