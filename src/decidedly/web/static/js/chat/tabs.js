// Which replies are being composed in other tabs. A run holds a lock named for its reply, and the
// browser frees that lock if the tab is closed or reloaded.

import { useEffect, useState } from "../preact.js";

/** Resolves, once the lock is held, to the function that frees it. */
export function claim(replyId) {
  return new Promise((held) => navigator.locks.request(replyId, () => new Promise(held)));
}

/** The ids of those replies of `turns`, other than this tab's own, that may still be under way. */
export function useLiveElsewhere(turns, ownId) {
  const [ended, setEnded] = useState([]);
  const open = turns
    .flatMap((turn) => turn.replies)
    .filter(({ id, result, error }) => !result && !error && id !== ownId && !ended.includes(id))
    .map(({ id }) => id);
  useEffect(() => {
    for (const id of open) whenEnded(id).then(() => setEnded((ids) => [...ids, id]));
  }, [open.join()]);
  return open;
}

export const whenEnded = (replyId) =>
  navigator.locks.request(replyId, { mode: "shared" }, () => {});
