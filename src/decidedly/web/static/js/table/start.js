// What greets a visitor with no table open: a place to drop one, the sample, and earlier tables.

import { counted } from "../format.js";
import { FileButton, Problem, Progress } from "../parts.js";
import { html, useEffect, useRef, useState } from "../preact.js";
import { once } from "./controls.js";
import { deleteTable, listTables } from "./requests.js";
import { tellOtherTabs, useElsewhere } from "./stored.js";

const DAY = new Intl.DateTimeFormat("en", { dateStyle: "medium" });

export function Start({ errand, problem, adding, onFile, onSample, onOpen, onProblem }) {
  const [tables, setTables] = useState([]);
  const zone = useRef();
  const list = () => listTables().then(setTables, (error) => onProblem(error.message));
  const focus = () => zone.current.querySelector("button").focus();
  useElsewhere(list);
  useEffect(() => {
    list();
    if (errand) focus();
  }, []);

  async function remove({ id, name = "this table" }) {
    if (!confirm(`Delete ${name} with its labels and all that was taught? Your own file stays.`)) {
      return;
    }
    await deleteTable(id).then(
      () => onProblem(""),
      (error) => onProblem(error.message),
    );
    tellOtherTabs();
    focus();
    list();
  }

  const entry = (table) => html`
    <li key=${table.id}>
      ${
        table.problem
          ? html`<span class="flag">${table.problem}</span>`
          : html`
            <button type="button" class="quiet name" onClick=${() => onOpen(table.id)}>
              ${table.name}
            </button>
            <span class="aside">
              ${table.sheet && `${table.sheet} · `}${counted(table.rows, "row")} · ${DAY.format(table.changed * 1000)}
            </span>
          `
      }
      <button
        type="button"
        class="quiet"
        aria-label="Delete ${table.name ?? "it"}"
        onClick=${once(() => remove(table))}
      >
        Delete
      </button>
    </li>
  `;

  return html`
    <div class="scroller">
      <div class="sheet table-start">
        <header>
          <h2>Ask of every row. <em>Correct a few, and it learns.</em></h2>
          <p>Put your questions to a table, label the doubtful answers, and teach the model.</p>
        </header>
        <div class="drop-zone" ref=${zone}>
          <p class="invitation">Drop a CSV, Excel, Parquet or JSON file here</p>
          <div class="toolbar">
            <${FileButton} primary label="Open a table" onFile=${onFile} />
            <button type="button" onClick=${once(onSample)}>Try the sample</button>
          </div>
          <p class="aside">
            The sample is 180 messages to a town council, model-written and half of them
            model-labelled. It runs on this machine, after a download of 90 MB the first time.
          </p>
          ${adding && html`<${Progress} activity="Reading the table" />`}
          <${Problem} text=${problem} />
        </div>
        ${
          tables.length > 0 &&
          html`
            <section aria-label="Your tables">
              <h3 class="eyebrow">Your tables</h3>
              <ol class="stored-tables">${tables.map(entry)}</ol>
            </section>
          `
        }
      </div>
    </div>
  `;
}
