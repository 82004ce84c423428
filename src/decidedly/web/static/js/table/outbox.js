// The labels that this tab has given and the server has not stored yet. They are sent in order.
// One that fails is kept, also over a reload, and tried again until it is stored or refused.

import { useEffect, useMemo, useState } from "../preact.js";
import { saveLabel } from "./requests.js";

const RETRY_MS = 2000;
// The table has been deleted, or the question has changed. Nothing else rules out a later success.
const FINAL_STATUSES = [404, 409];

/** `onSaved` is given each stored label with the server's reply. `onRefused` is given nothing. */
export function useOutbox(id, onSaved, onRefused) {
  const storageKey = `decidedly-unsaved-${id}`;
  const box = useMemo(() => ({ queue: JSON.parse(sessionStorage.getItem(storageKey)) ?? [] }), []);
  const [waiting, setWaiting] = useState(box.queue);
  const [obstacle, setObstacle] = useState("");
  const [refused, setRefused] = useState([]);

  function setQueue(queue) {
    box.queue = queue;
    setWaiting(queue);
    if (queue.length) sessionStorage.setItem(storageKey, JSON.stringify(queue));
    else sessionStorage.removeItem(storageKey);
  }

  async function sendAll() {
    while (box.queue.length) {
      const [given] = box.queue;
      try {
        onSaved(given, await saveLabel(id, given));
      } catch (error) {
        if (!FINAL_STATUSES.includes(error.status)) {
          setObstacle(error.message);
          if (!box.closed) box.timer = setTimeout(flush, RETRY_MS);
          return;
        }
        setRefused((earlier) => [...earlier, { row: given.row, reason: error.message }]);
        onRefused();
      }
      setQueue(box.queue.slice(1));
      setObstacle("");
    }
  }

  /** Sends what is waiting, and returns whether nothing is left. */
  async function flush() {
    clearTimeout(box.timer);
    box.sending ??= sendAll().finally(() => (box.sending = null));
    await box.sending;
    return !box.queue.length;
  }

  function add(given) {
    setQueue([...box.queue, given]);
    flush();
  }

  useEffect(() => {
    flush();
    return () => {
      box.closed = true;
      clearTimeout(box.timer);
    };
  }, []);
  useEffect(() => {
    const warn = (event) => event.preventDefault();
    if (waiting.length) addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [waiting.length > 0]);

  return { waiting, obstacle, refused, add, flush, forgetRefused: () => setRefused([]) };
}

/** Returns what to tell the user of labels that are not stored, or "" if all is well. */
export function outboxProblem({ waiting, obstacle, refused }, table) {
  const subject = (labels, singular, plural) => {
    const numbers = [...new Set(labels.map(({ row }) => table.rows[row][0]))];
    if (numbers.length === 1) return `The label for row ${numbers[0]} ${singular}`;
    return `The labels for rows ${new Intl.ListFormat("en-GB").format(numbers)} ${plural}`;
  };
  const sentences = [];
  if (refused.length) {
    const reasons = new Set(refused.map(({ reason }) => reason));
    sentences.push(`${subject(refused, "was", "were")} not saved.`, ...reasons);
  }
  if (obstacle && waiting.length) {
    const promise = "not saved yet. This tab will keep trying.";
    sentences.push(`${subject(waiting, "is", "are")} ${promise}`, obstacle);
  }
  return sentences.join(" ");
}
