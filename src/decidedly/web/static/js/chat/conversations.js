// The list of conversations, kept in step with the store, and the bar that manages it.

import { clipped, counted, fileStem } from "../format.js";
import { download } from "../parts.js";
import { html, useEffect, useRef, useState } from "../preact.js";
import * as store from "./store.js";

const TITLE_CHARS = 60;

export function useConversations() {
  const [saved, setSaved] = useState(null);
  const [current, setCurrent] = useState(store.newConversation);
  const [problem, setProblem] = useState(""); // of the current conversation
  const [newer, setNewer] = useState(0);
  // A run outlives many renders, and must always change the latest conversation.
  const latest = useRef(current);
  const deleted = useRef(new Set());

  const cannotStore = (error) =>
    setProblem(`The browser cannot keep this (${error.name}). Export what you need.`);

  function open(conversation = store.newConversation()) {
    if (conversation.id !== latest.current.id) setProblem("");
    latest.current = conversation;
    setCurrent(conversation);
    sessionStorage.conversation = conversation.id;
  }

  function take(changed) {
    if (deleted.current.has(changed.id)) return;
    if (changed.id === latest.current.id) open(changed);
    setSaved((all) =>
      all.some(({ id }) => id === changed.id)
        ? all.map((each) => (each.id === changed.id ? changed : each))
        : [changed, ...all],
    );
  }

  /** Changes the conversation that was current when this was rendered, if it still is. */
  function setTurns(change) {
    const { id, turns } = latest.current;
    if (id !== current.id) return false;
    take({ ...latest.current, turns: change(turns) });
    store.saveConversation(latest.current, !turns.length).catch(cannotStore);
    return true;
  }

  function forget(id) {
    deleted.current.add(id);
    setSaved((all) => all.filter((each) => each.id !== id));
    if (id === latest.current.id) open();
  }

  function onDeleted(id) {
    const wasOpen = id === latest.current.id;
    forget(id);
    if (wasOpen) setProblem("That conversation was deleted in another tab.");
  }

  const remove = () =>
    store.deleteConversation(current).then(() => forget(current.id), cannotStore);

  async function load() {
    const { known, unknown } = await store.loadConversations();
    // A reload returns to this tab's conversation, and a new tab starts a new one.
    open(known.find(({ id }) => id === sessionStorage.conversation));
    setSaved(known);
    setNewer(unknown);
    store.whenChangedElsewhere({ onSaved: take, onDeleted });
  }

  useEffect(() => {
    load().catch((error) => {
      setSaved([]);
      cannotStore(error);
    });
  }, []);

  const upgrade = newer ? `Upgrade decidedly to see ${counted(newer, "newer conversation")}.` : "";
  return {
    saved,
    current,
    problem: problem || upgrade,
    open,
    setTurns,
    remove,
    setProblem,
    cannotStore,
  };
}

export function ConversationBar({ conversations, busy, children }) {
  const { saved, current, open, remove } = conversations;
  const empty = !current.turns.length;
  const title = ({ turns }) => clipped(turns[0].question, TITLE_CHARS);
  const exportIt = () =>
    download(`${fileStem(title(current), current.id)}.json`, [JSON.stringify(current, null, 2)]);
  const deleteIt = () => confirm(`Delete “${title(current)}” and its traces?`) && remove();
  return html`
    <div class="toolbar conversations">
      <select
        aria-label="Conversation"
        disabled=${busy}
        value=${current.id}
        onChange=${({ target }) => open(saved.find(({ id }) => id === target.value))}
      >
        ${empty && html`<option value=${current.id}>New conversation</option>`}
        ${saved.map((each) => html`<option value=${each.id}>${title(each)}</option>`)}
      </select>
      <button type="button" class="quiet" disabled=${busy || empty} onClick=${() => open()}>
        New
      </button>
      <button type="button" class="quiet" disabled=${empty} onClick=${exportIt}>Export</button>
      <button type="button" class="quiet" disabled=${busy || empty} onClick=${deleteIt}>
        Delete
      </button>
      ${children}
    </div>
  `;
}
