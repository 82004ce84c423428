// The list of conversations, kept in step with the store, and the bar that manages it.

import { counted } from "../format.js";
import { download } from "../parts.js";
import { html, useEffect, useRef, useState } from "../preact.js";
import * as store from "./store.js";

const TITLE_CHARS = 60;
const MOST_EARLIER_TURNS = 100;

export function useConversations() {
  const [saved, setSaved] = useState(null);
  const [current, setCurrent] = useState(store.newConversation);
  const [problem, setProblem] = useState("");
  // A run outlives many renders, and must always change the latest conversation.
  const latest = useRef(current);

  const cannotStore = (error) =>
    setProblem(`The browser cannot keep this (${error.name}). Export what you need.`);

  function open(conversation = store.newConversation()) {
    latest.current = conversation;
    setCurrent(conversation);
    sessionStorage.conversation = conversation.id;
  }

  function take(changed) {
    if (changed.id === latest.current.id) open(changed);
    setSaved((all) =>
      all.some(({ id }) => id === changed.id)
        ? all.map((each) => (each.id === changed.id ? changed : each))
        : [changed, ...all],
    );
  }

  function setTurns(change) {
    take({ ...latest.current, turns: change(latest.current.turns) });
    store.saveConversation(latest.current).catch(cannotStore);
  }

  async function remove() {
    await store.deleteConversation(current).catch(cannotStore);
    setSaved(saved.filter(({ id }) => id !== current.id));
    open();
  }

  async function load() {
    const { known, unknown } = await store.loadConversations();
    // A reload returns to this tab's conversation, and a new tab starts a new one.
    open(known.find(({ id }) => id === sessionStorage.conversation));
    setSaved(known);
    store.whenSavedElsewhere(take);
    if (unknown) setProblem(`Upgrade decidedly to see ${counted(unknown, "newer conversation")}.`);
  }

  useEffect(() => {
    load().catch((error) => {
      setSaved([]);
      cannotStore(error);
    });
  }, []);

  return { saved, current, problem, open, setTurns, remove, cannotStore };
}

/** A reply's text. One that was cut off by a reload has only its drafts. */
export const textOf = (reply) => (reply.result ?? reply.tries[0])?.text ?? "";

/** Earlier turns as the model is told them, each with the reply that is shown. */
export function historyOf(turns) {
  return turns.slice(-MOST_EARLIER_TURNS).flatMap(({ question, replies, shown }) => {
    const content = textOf(replies[shown]);
    const pair = [
      { role: "user", content: question },
      { role: "assistant", content },
    ];
    return content ? pair : [];
  });
}

export function ConversationBar({ conversations, busy, children }) {
  const { saved, current, open, remove } = conversations;
  const empty = !current.turns.length;
  const title = ({ turns }) => [...turns[0].question].slice(0, TITLE_CHARS).join("");
  const exportIt = () =>
    download(`conversation-${current.started.slice(0, 10)}.json`, [
      JSON.stringify(current, null, 2),
    ]);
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
