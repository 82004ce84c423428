// The table view: the tables to choose from, or the one that is open. Either takes dropped files.

import { html, useRef, useState } from "../preact.js";
import { sortFiles } from "./files.js";
import { ReadingForm } from "./reading.js";
import { addSample, addTable, rereadTable } from "./requests.js";
import { Start } from "./start.js";
import { tellOtherTabs } from "./stored.js";
import { Workbench } from "./workbench.js";

const OPEN = "decidedly-table";

export function Table({ config }) {
  // `errand` is what to do on arrival. A reload comes back to the table, and to no errand.
  const [opened, setOpened] = useState(() => ({ id: sessionStorage.getItem(OPEN) }));
  const [problem, setProblem] = useState("");
  const [adding, setAdding] = useState(false);
  const [hovered, setHovered] = useState(false);
  const [readingForm, setReadingForm] = useState(null);
  const busy = useRef(false);

  function open(id, errand = {}) {
    if (id) sessionStorage.setItem(OPEN, id);
    else sessionStorage.removeItem(OPEN);
    setProblem(errand.problem ?? "");
    setReadingForm(null);
    setOpened({ id, errand });
  }

  /** Opens the table that `request` stores. Otherwise returns its `refusal`, and any `reading`. */
  async function add(request, errand) {
    if (busy.current) return {};
    busy.current = true;
    setAdding(true);
    try {
      const { id, notices, doubt, reading } = await request();
      if (doubt) return { refusal: doubt, reading };
      open(id, { ...errand, notices });
      tellOtherTabs();
      return {};
    } catch (error) {
      return { refusal: error.message };
    } finally {
      busy.current = false;
      setAdding(false);
    }
  }

  async function addFile(file, errand) {
    const { refusal, reading } = await add(() => addTable(file), errand);
    if (reading) {
      const onRead = async (layout) => (await add(() => addTable(file, layout), errand)).refusal;
      setProblem("");
      setReadingForm({ name: file.name, reading, doubt: refusal, onRead });
    } else if (refusal) setProblem(refusal);
  }

  async function openSample() {
    const { refusal } = await add(addSample, { answer: true });
    if (refusal) setProblem(refusal);
  }

  function offerRereading({ id, name, reading }) {
    const onRead = async (layout) => (await add(() => rereadTable(id, layout))).refusal;
    setReadingForm({ name, reading, onRead });
  }

  async function take(files) {
    setReadingForm(null);
    const sorted = await sortFiles(files);
    if (!sorted) return setProblem("Drop one table at a time.");
    const { table, ...others } = sorted;
    // Beside an open table, one more may be its labels. The workbench finds out.
    if (opened.id && !(table && others.labels))
      open(opened.id, { ...others, tableOrLabels: table });
    else if (table) addFile(table, others);
    else setProblem(`${files[0].name} is not a table. Open a table first, or drop both at once.`);
  }

  function onDragOver(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setHovered(true);
  }

  function onDrop(event) {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    setHovered(false);
    take([...event.dataTransfer.files]);
  }

  const shared = { errand: opened.errand, problem, onFile: (file) => take([file]) };
  return html`
    <div
      class="drop-target ${hovered ? "hovered" : ""}"
      onDragOver=${onDragOver}
      onDragLeave=${() => setHovered(false)}
      onDrop=${onDrop}
    >
      ${
        opened.id
          ? html`<${Workbench}
              key=${opened.id}
              id=${opened.id}
              config=${config}
              ...${shared}
              onOtherTable=${addFile}
              onReread=${offerRereading}
              onProblemSeen=${() => setProblem("")}
              onLeave=${(why) => open(null, { problem: why })}
            />`
          : html`<${Start}
              ...${shared}
              adding=${adding}
              onSample=${openSample}
              onOpen=${open}
              onProblem=${setProblem}
            />`
      }
      ${readingForm && html`<${ReadingForm} ...${readingForm} onClose=${() => setReadingForm(null)} />`}
    </div>
  `;
}
