// What teaching has gained on one question, and the rows that each figure rests on.

import { count, counted, percent } from "../format.js";
import { tint } from "../parts.js";
import { html } from "../preact.js";
import { labelCount, sureCount } from "./cells.js";
import { Button } from "./controls.js";

const SHOWN_ROUNDS = 4;
const COUNTED_ROWS = {
  "random labels": "random rows",
  "all labels": "labels, hard ones too",
  file: "rows, as the file says",
};

const fraction = ({ correct, n }) => `${count(correct)} of ${count(n)}`;

/** Returns the threshold from which a round's answers are as accurate as asked, if it has one. */
const promiseOf = (round, table) =>
  round.thresholds.find(({ accuracy }) => accuracy === table.accuracy);

/** `onUse` is given the name of a taught question or tag, and whether to answer as taught. */
export function Learned({ table, column, busy, onUse }) {
  const question = table.questions[column];
  const { name, type, outcomes, teachings } = question;
  const labels = labelCount(question);
  const Shown = type === "tags" ? TagFigures : Figures;
  const isTaughtWhole = teachings.length === (type === "tags" ? outcomes.length : 1);
  return html`
    <section class="learned" aria-label=${name}>
      <h3>
        <span>${name}</span>
        <span class="aside">
          ${counted(labels, "label")}${labels > 0 && `, ${count(table.random_counts[column])} random`}
        </span>
      </h3>
      ${teachings.length > 0 && html`<${Shown} table=${table} column=${column} teachings=${teachings} />`}
      ${teachings.map((teaching) => html`<${Adoption} ...${teaching} busy=${busy} onUse=${onUse} />`)}
      <${Warnings} warnings=${teachings.flatMap(({ rounds }) => rounds.at(-1).warnings)} />
      ${
        table.has_figures &&
        !isTaughtWhole &&
        html`<p class="aside">
          ${teachings.length ? "Some tags are not taught" : "Not taught"}. Give it labels that differ, and teach.
        </p>`
      }
    </section>
  `;
}

function Figures({ table, column, teachings: [{ rounds }] }) {
  const latest = rounds.at(-1);
  const { before, after, features, counted_on, in_use } = latest;
  if (!after) return html`<${NoEstimate} />`;
  const promised = promiseOf(latest, table);
  const { open, sure } = sureCount(table, column);
  const [low, high] = after.interval.map((bound) => Math.round(bound * 100));
  return html`
    <dl class="gains">
      <${Gain} name=${in_use ? "accuracy" : "accuracy if used"} value=${after.rate}>
        <span>${fraction(after)} ${COUNTED_ROWS[counted_on]}</span>
        <span title="95% interval">likely ${low}–${high}%</span>
        ${before && html`<span>untaught ${percent(before.rate)}, ${fraction(before)}</span>`}
      <//>
      <${Gain} name="can be automated" value=${promised?.share ?? 0}>
        ${!promised && `more random labels needed for ${percent(table.accuracy)}`}
        ${promised && in_use && open > 0 && `here, ${count(sure)} of ${count(open)} unlabelled`}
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
                <td>${accuracyCell(round.after)}</td>
                <td>${percent(promiseOf(round, table)?.share ?? 0)}</td>
              </tr>
            `,
          )}
        </table>
      `
    }
  `;
}

function TagFigures({ table, column, teachings }) {
  const { after, counted_on } = teachings[0].rounds.at(-1);
  if (!after) return html`<${NoEstimate} />`;
  const { open, sure } = sureCount(table, column);
  const line = ({ tag, rounds }) => html`
    <tr>
      <td>${tag}</td>
      <td>${accuracyCell(rounds.at(-1).after)}</td>
      <td>${accuracyCell(rounds.at(-1).before)}</td>
    </tr>
  `;
  return html`
    <table class="rounds tags" aria-label="Each tag">
      <tr><th>tag</th><th>accuracy</th><th>untaught</th></tr>
      ${teachings.map(line)}
    </table>
    <p class="aside">
      Counted on ${COUNTED_ROWS[counted_on]}.
      ${open > 0 && ` Here, ${count(sure)} of ${count(open)} unlabelled are sure in every tag.`}
    </p>
  `;
}

const accuracyCell = (tally) => (tally ? `${percent(tally.rate)} of ${count(tally.n)}` : "–");

function NoEstimate() {
  return html`
    <p class="aside">
      No accuracy yet, as too few labels were drawn at random. Sort by doubt, which mixes random rows
      in, label from the top and teach again.
    </p>
  `;
}

/** Says so where teaching did worse than none, and leaves the choice to the user. */
function Adoption({ name, tag, rounds, busy, onUse }) {
  const { worse, in_use } = rounds.at(-1);
  if (!worse) return null;
  return html`
    <p class="flag aside adoption" role="status">
      ${tag ? `Teaching ${tag}` : "This teaching"} did worse than the untaught model,
      ${in_use ? " and is in use." : " so it is not used."}
      <${Button} off=${busy} onClick=${() => onUse(name, !in_use)}>
        ${in_use ? "Go back to untaught" : "Use it anyway"}
      <//>
    </p>
  `;
}

function Warnings({ warnings }) {
  if (!warnings.length) return null;
  return html`
    <details>
      <summary class="flag">${counted(warnings.length, "thing")} to check</summary>
      ${warnings.map((text) => html`<p class="aside">${text[0].toUpperCase()}${text.slice(1)}</p>`)}
    </details>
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
