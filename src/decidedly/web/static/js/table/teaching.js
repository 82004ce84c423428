// The panel beside the rows: Teach, what it has gained, and the files to take away.

import { counted, percent } from "../format.js";
import { FileButton, Problem, Progress } from "../parts.js";
import { html, useState } from "../preact.js";
import { labelCount } from "./cells.js";
import { Button, JobButton } from "./controls.js";
import { Learned } from "./figures.js";

export function Teaching({ table, job, cutShort, busy, ...handlers }) {
  const { onTeach, onStop, onAccuracy, onUse, onDownload, onFile } = handlers;
  const labels = table.questions.reduce((sum, question) => sum + labelCount(question), 0);
  const due = labels > 0 && (!table.has_figures || table.relabelled);
  const [refusal, setRefusal] = useState("");
  const files = [
    ["table", "Table", table.questions.length],
    ["labels", "Labels", labels],
    ["questions", "Questions", table.questions.length],
    ["taught", "Taught", table.taught],
  ];
  return html`
    <aside class="teaching" aria-label="Teaching">
      <section>
        <div class="toolbar">
          <h3 class="label-count">${counted(labels, "label")}</h3>
          <${JobButton}
            running=${Boolean(job)}
            off=${busy || !labels}
            primary=${due}
            onStart=${onTeach}
            onStop=${onStop}
          >
            Teach
          <//>
        </div>
        ${
          job
            ? html`<${Progress} ...${job} />`
            : html`<p class="aside ${table.relabelled ? "flag" : ""}" role="status">
                ${cutShort && "Teaching stopped, and changed nothing. "}${advice(table, labels)}
              </p>`
        }
        <${Problem} text=${cutShort?.error} />
      </section>
      ${table.questions.map(
        (question, column) =>
          html`<${Learned} key=${question.name} table=${table} column=${column} busy=${busy} onUse=${onUse} />`,
      )}
      ${
        table.taught &&
        html`
          <section>
            <label class="accuracy">
              Automated answers must be right
              <select
                value=${table.accuracy}
                onChange=${(event) => onAccuracy(Number(event.target.value))}
              >
                ${table.accuracies.map((share) => html`<option value=${share}>${percent(share)}</option>`)}
              </select>
            </label>
            <p class="aside">
              A ✓ marks them, with 90% confidence, on texts like those labelled. Each figure is
              counted on rows that were held back from the teaching.
            </p>
          </section>
        `
      }
      <section class="downloads">
        <div class="downloads-heading">
          <h3 class="eyebrow">Download</h3>
          <${FileButton} label="Load one back" onFile=${onFile} />
        </div>
        <div class="toolbar">
          ${files.map(
            ([kind, name, there]) => html`
              <${Button}
                aria-label="Download ${name.toLowerCase()}"
                off=${!there}
                onClick=${async () => setRefusal(await onDownload(kind))}
              >
                ${name}
              <//>
            `,
          )}
        </div>
        <${Problem} text=${refusal} />
      </section>
    </aside>
  `;
}

function advice({ has_figures, relabelled, local, embedded, model }, labels) {
  if (relabelled) return "The labels have changed since these figures. Teach again.";
  if (has_figures) return "To do better, sort by doubt, label the first rows and teach again.";
  const start = labels ? "" : "Sort by doubt, label about five rows for each answer, then teach. ";
  if (!local) return `${start}Teaching asks ${model} about each labelled row, and reweighs it.`;
  if (!embedded) return `${start}Teaching takes seconds, and shows how accurate the answers are.`;
  return `${start}Teaching ${model} takes minutes, and may download 530 MB; embed takes seconds.`;
}
