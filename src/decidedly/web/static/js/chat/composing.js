// One reply being composed: starts its run, files what it reports, and passes on the buttons.

import { useEffect, useRef, useState } from "../preact.js";
import { stateAt } from "../run/state.js";
import { startRun } from "../server.js";
import { historyOf } from "./replies.js";
import { saveTrace } from "./store.js";
import { claim } from "./tabs.js";

const REDRAWING = ["drafted", "graded", "finished"];

export function useComposing({ current, setTurns, cannotStore }) {
  // The latest run: {replyId, events, running, held, progress}. Its events stay once it has ended.
  const [run, setRun] = useState(null);
  const [paused, setPaused] = useState(false);
  const starting = useRef(null);
  const update = (changes) => setRun((before) => ({ ...before, ...changes }));

  // A run ends with its conversation, which another tab may delete.
  useEffect(() => () => order("stop"), [current.id]);

  /** Whether a reply was added to turn `index`, which may be new. Throws if the server refuses. */
  async function start(index, question, recipe, steering = null) {
    if (starting.current) return false;
    const earlier = current.turns.slice(0, index);
    const history = historyOf(earlier);
    starting.current = startRun("compose", { question, history, steering, paused, ...recipe });
    const { messages } = await starting.current.catch((error) => {
      starting.current = null;
      throw error;
    });
    const reply = {
      id: crypto.randomUUID(),
      recipe,
      follows: earlier.map((turn) => turn.shown),
      turned_at: steering ? steering.words.filter((word) => !word.blank).length - 1 : null,
      tries: [],
      result: null,
      error: null,
    };
    const release = await claim(reply.id);
    const added = setTurns((turns) => {
      const replies = [...(turns[index]?.replies ?? []), reply];
      return turns.toSpliced(index, 1, { question, replies, shown: replies.length - 1 });
    });
    const progress = { activity: `Loading ${recipe.model}` };
    setRun({ replyId: reply.id, events: [], running: true, held: false, progress });
    follow(messages, index, reply.id).finally(release);
    return added;
  }

  async function follow(messages, index, replyId) {
    const amend = (changes) => setTurns((turns) => amended(turns, index, replyId, changes));
    let events = [];
    let error = null;
    try {
      for await (const message of messages) {
        if (message.type === "progress") update({ progress: message });
        else if (message.type === "held") update({ held: true });
        else if (message.type === "released") update({ held: false });
        else {
          events = [...events, message];
          update({ events, progress: null });
        }
        if (REDRAWING.includes(message.type)) {
          const { tries, result = null } = stateAt(events);
          amend({ tries, result });
        }
      }
    } catch (failure) {
      error = failure.message;
    }
    if (amend({ error }) && events.length) await saveTrace(replyId, events).catch(cannotStore);
    starting.current = null;
    setPaused(false);
    update({ running: false, held: false, progress: null });
  }

  /** With no run under way, "pause" makes the next one start paused. */
  async function order(name) {
    if (name !== "stop") setPaused(name !== "resume");
    // If the server refuses the run, `start` says so.
    (await starting.current?.catch(() => null))?.control(name);
  }

  return { run, paused, start, order };
}

function amended(turns, index, replyId, changes) {
  const replies = turns[index].replies.map((reply) =>
    reply.id === replyId ? { ...reply, ...changes } : reply,
  );
  return turns.with(index, { ...turns[index], replies });
}
