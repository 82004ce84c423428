// One table as the server holds it, kept up to date, with this tab's unsaved labels laid over it.

import { useEffect, useMemo, useRef, useState } from "../preact.js";
import { outboxProblem, useOutbox } from "./outbox.js";
import { fetchTable } from "./requests.js";

const WATCH_MS = 1500;

const tabs = new BroadcastChannel("tables");
export const tellOtherTabs = () => tabs.postMessage(null);

/** Calls `listener` whenever a table may have been changed elsewhere. */
export function useElsewhere(listener) {
  useEffect(() => {
    const ending = new AbortController();
    tabs.addEventListener("message", listener, { signal: ending.signal });
    addEventListener("focus", listener, { signal: ending.signal });
    return () => ending.abort();
  }, []);
}

function withLabel(table, { key, row, label }) {
  const questions = table.questions.map((each) =>
    each.key === key ? { ...each, labels: { ...each.labels, [row]: label } } : each,
  );
  return { ...table, questions };
}

export function useStored(id, onLost) {
  const [saved, setSaved] = useState(null);
  const [problem, setProblem] = useState("");
  const [notices, setNotices] = useState([]);
  const [outage, setOutage] = useState("");
  const shown = useRef({ setup: "", rows: null });
  const changing = useRef(null);
  const ownJob = useRef(false);
  const watch = useRef({ queued: false, fetching: false }).current;
  const outbox = useOutbox(id, onLabelSaved, catchUp);

  function onLabelSaved(given, labelling) {
    setSaved((table) => table && { ...withLabel(table, given), ...labelling });
    setOutage("");
    tellOtherTabs();
  }

  /** Returns the table, once this tab's own change to it is through. */
  async function settled() {
    await changing.current;
    return shown.current;
  }

  /** Throws unless every label is stored, since whatever is done next may depend on them. */
  async function requireLabelsSaved() {
    if (!(await outbox.flush())) throw new Error("That must wait until the labels are saved.");
  }

  async function refresh() {
    const known = shown.current;
    try {
      // The reply leaves out what the tab has for this setup already, such as the rows.
      const table = { ...known, ...(await fetchTable(id, known.setup)) };
      shown.current = table;
      setSaved({ ...table, job: ownJob.current ? null : table.job });
      setOutage("");
    } catch (error) {
      if (error.status === 404 || !known.rows) onLost(error.message);
      else setOutage(error.message);
    }
  }

  /** Refreshes the table. However much is happening elsewhere, at most one more fetch waits. */
  async function catchUp() {
    watch.queued = true;
    while (watch.queued && !watch.fetching) {
      Object.assign(watch, { queued: false, fetching: true });
      await refresh();
      watch.fetching = false;
    }
  }

  useEffect(() => void refresh(), []);
  useElsewhere(catchUp);
  useEffect(() => {
    const timer = saved?.job && setTimeout(catchUp, WATCH_MS);
    return () => clearTimeout(timer);
  }, [saved]);

  /** Makes a change, shows the table as it then is, and gives the reason if it was refused. */
  function change(request) {
    changing.current = settled().then(async (table) => {
      let refusal = "";
      let reply;
      try {
        await requireLabelsSaved();
        reply = await request(table);
      } catch (error) {
        refusal = error.message;
      }
      await refresh();
      addNotices(reply?.notices ?? []);
      tellOtherTabs();
      return refusal;
    });
    return changing.current;
  }

  const addNotices = (added) => setNotices((earlier) => [...new Set([...earlier, ...added])]);

  function forgetMessages() {
    setProblem("");
    setNotices([]);
    outbox.forgetRefused();
  }

  const table = useMemo(
    () => saved && outbox.waiting.reduce(withLabel, saved),
    [saved, outbox.waiting],
  );
  return {
    table,
    settled,
    requireLabelsSaved,
    ownJob,
    refresh,
    label: outbox.add,
    change,
    problem: (table && outboxProblem(outbox, table)) || problem || outage,
    setProblem,
    notices,
    addNotices,
    forgetMessages,
  };
}
