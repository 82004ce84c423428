// The table view: the tables to choose from, or the one that is open. Either takes a dropped file.

import { html, useRef, useState } from "../preact.js";
import { addSample, addTable } from "./requests.js";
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
  const busy = useRef(false);

  function open(id, errand = {}) {
    if (id) sessionStorage.setItem(OPEN, id);
    else sessionStorage.removeItem(OPEN);
    setProblem(errand.problem ?? "");
    setOpened({ id, errand });
  }

  async function add(request, errand) {
    if (busy.current) return;
    busy.current = true;
    setAdding(true);
    try {
      open((await request()).id, errand);
      tellOtherTabs();
    } catch (error) {
      setProblem(error.message);
    }
    busy.current = false;
    setAdding(false);
  }

  async function take(files) {
    const asking = await Promise.all(files.map(holdsQuestions));
    const [table, questions] = [false, true].map((wanted) => files[asking.indexOf(wanted)]);
    if (new Set(asking).size < files.length) setProblem("Drop one table at a time.");
    else if (table) add(() => addTable(table), { questions });
    else if (opened.id) open(opened.id, { questions });
    else setProblem(`${questions.name} holds questions. Open a table first, or drop both at once.`);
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

  const shared = { errand: opened.errand, problem };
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
              onProblemSeen=${() => setProblem("")}
              onLeave=${(why) => open(null, { problem: why })}
            />`
          : html`<${Start}
              ...${shared}
              adding=${adding}
              onFile=${(file) => take([file])}
              onSample=${() => add(addSample, { answer: true })}
              onOpen=${open}
              onProblem=${setProblem}
            />`
      }
    </div>
  `;
}

const MOST_QUESTIONS_BYTES = 2 ** 21;

/** In JSON a table is a list, or many lines; questions are one object of objects. */
async function holdsQuestions(file) {
  if (/\.ya?ml$/i.test(file.name)) return true;
  if (!/\.json$/i.test(file.name) || file.size > MOST_QUESTIONS_BYTES) return false;
  try {
    const content = JSON.parse(await file.text());
    return !Array.isArray(content) && Object.values(content).every((it) => typeof it === "object");
  } catch {
    return false;
  }
}
