// The panel beside the rows: Teach, what it has gained, and the files to take away.

import { count, counted, percent } from "../format.js";
import { Problem, Progress, tint } from "../parts.js";
import { html, useState } from "../preact.js";
import { labelCount, promiseOf, sureCount } from "./cells.js";
import { Button, JobButton } from "./controls.js";

const SHOWN_ROUNDS = 4;

export function Teaching({ table, job, cutShort, busy, onTeach, onStop, onAccuracy, onDownload }) {
  const labels = table.questions.reduce((sum, question) => sum + labelCount(question), 0);
  const due = labels > 0 && (!table.taught || table.relabelled);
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
          html`<${Learned} key=${question.name} question=${question} table=${table} column=${column} />`,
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
                ${table.accuracies.map((it) => html`<option value=${it}>${percent(it)}</option>`)}
              </select>
            </label>
            <p class="aside">
              A ✓ marks them, with 90% confidence, on texts like those labelled. Figures are
              cross-validated, so hard labels lower them.
            </p>
          </section>
        `
      }
      <section class="downloads">
        <h3 class="eyebrow">Download</h3>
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

function advice({ taught, relabelled, local, embedded, model }, labels) {
  if (relabelled) return "The labels have changed since these figures. Teach again.";
  if (taught) return "To do better, sort by doubt, label the first rows and teach again.";
  const start = labels ? "" : "Label about five rows for each answer, then teach. ";
  if (!local) return `${start}Teaching asks ${model} about each labelled row, and reweighs it.`;
  if (!embedded) return `${start}Teaching takes seconds, and shows how accurate the answers are.`;
  return `${start}Teaching ${model} takes minutes, and may download 530 MB; embed takes seconds.`;
}

function Learned({ table, question, column }) {
  const { name, rounds } = question;
  const last = rounds.at(-1);
  return html`
    <section class="learned" aria-label=${name}>
      <h3>
        <span>${name}</span>
        <span class="aside">${counted(labelCount(question), "label")}</span>
      </h3>
      ${last && html`<${Figures} table=${table} column=${column} rounds=${rounds} />`}
      ${table.taught && !last && html`<p class="aside">Not taught: it needs labels that differ.</p>`}
    </section>
  `;
}

function Figures({ table, column, rounds }) {
  const { before, after, labels, features, warnings } = rounds.at(-1);
  const shareOf = (round) => promiseOf(round, table.accuracy)?.share ?? 0;
  const promised = promiseOf(rounds.at(-1), table.accuracy);
  const { open, sure } = sureCount(table, column);
  const [low, high] = after.interval.map((bound) => Math.round(bound * 100));
  const sample = ({ n }) => (n < labels ? ` of ${count(n)}` : "");
  return html`
    <dl class="gains">
      <${Gain} name="accuracy" value=${after.rate}>
        <span title="95% interval">${low}–${high}%${sample(after)}</span>
        ${before && html`<span>untaught ${percent(before.rate)}${sample(before)}</span>`}
      <//>
      <${Gain} name="can be automated" value=${shareOf(rounds.at(-1))}>
        ${!promised && `more labels needed for ${percent(table.accuracy)}`}
        ${promised && open > 0 && `here, ${count(sure)} of ${count(open)} unlabelled`}
      <//>
    </dl>
    ${!features.length && html`<p class="aside">The untaught answers stay, until labels beat them.</p>`}
    ${
      rounds.length > 1 &&
      html`
        <table class="rounds" aria-label="Each teaching">
          <tr><th>labels</th><th>accuracy</th><th>automated</th></tr>
          ${rounds.slice(-SHOWN_ROUNDS).map(
            (round) => html`
              <tr>
                <td>${count(round.labels)}</td>
                <td>${percent(round.after.rate)}</td>
                <td>${percent(shareOf(round))}</td>
              </tr>
            `,
          )}
        </table>
      `
    }
    ${
      warnings.length > 0 &&
      html`
        <details>
          <summary class="flag">${counted(warnings.length, "thing")} to check</summary>
          ${warnings.map((it) => html`<p class="aside">${it[0].toUpperCase()}${it.slice(1)}</p>`)}
        </details>
      `
    }
  `;
}

function Gain({ name, value, children }) {
  return html`
    <div class="tinted" style=${tint(value)}>
      <dt class="aside">${name}</dt>
      <dd class="gain">${percent(value)}</dd>
      <dd class="aside">${children}</dd>
    </div>
  `;
}
