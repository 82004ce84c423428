// One table as the server holds it, kept up to date, with this tab's unsaved labels laid over it.

import { useEffect, useMemo, useRef, useState } from "../preact.js";
import { fetchTable, saveLabel } from "./requests.js";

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

function withLabel(table, { question, row, label }) {
  const questions = table.questions.map((each) =>
    each.name === question ? { ...each, labels: { ...each.labels, [row]: label } } : each,
  );
  return { ...table, questions };
}

export function useStored(id, onLost) {
  const [saved, setSaved] = useState(null);
  const [unsaved, setUnsaved] = useState([]);
  const [problem, setProblem] = useState("");
  const [outage, setOutage] = useState("");
  const shown = useRef({ setup: "", rows: null });
  const changing = useRef(null);
  const ownJob = useRef(false);
  const watch = useRef({ queued: false, fetching: false }).current;

  /** The table, once this tab's own change to it is through. */
  async function settled() {
    await changing.current;
    return shown.current;
  }

  async function refresh() {
    const known = shown.current;
    try {
      const table = { rows: known.rows, ...(await fetchTable(id, known.setup)) };
      shown.current = table;
      setSaved({ ...table, job: ownJob.current ? null : table.job });
      setOutage("");
    } catch (error) {
      if (error.status === 404 || !known.rows) onLost(error.message);
      else setOutage(error.message);
    }
  }

  /** However much is happening elsewhere, at most one more fetch waits. */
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
  useEffect(() => {
    const warn = (event) => event.preventDefault();
    if (unsaved.length) addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [unsaved.length > 0]);

  async function label(given) {
    setUnsaved((all) => [...all, given]);
    const lost = `The label for row ${saved.rows[given.row][0]} was not saved.`;
    try {
      const { relabelled } = await saveLabel(await settled(), given);
      setSaved((table) => ({ ...withLabel(table, given), relabelled }));
      setProblem((earlier) => (earlier.startsWith(lost) ? "" : earlier));
      setOutage("");
      tellOtherTabs();
    } catch (error) {
      setProblem(`${lost} ${error.message}`);
      catchUp();
    }
    setUnsaved((all) => all.filter((each) => each !== given));
  }

  /** Makes a change, shows the table as it then is, and gives the reason if it was refused. */
  function change(request) {
    changing.current = settled().then(async (table) => {
      const refusal = await request(table).then(
        () => "",
        (error) => error.message,
      );
      await refresh();
      tellOtherTabs();
      return refusal;
    });
    return changing.current;
  }

  const table = useMemo(() => saved && unsaved.reduce(withLabel, saved), [saved, unsaved]);
  return { table, settled, ownJob, refresh, label, change, problem: problem || outage, setProblem };
}
