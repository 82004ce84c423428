// What the user should know about the open table, above its rows.

import { count, counted } from "../format.js";
import { html } from "../preact.js";

export function Notices({ table, config, news, onMove }) {
  const warnings = [...table.notices, ...unanswerable(table), ...toFetch(table, config)];
  return html`
    ${news.length > 0 && html`<p class="news aside" role="status">${news.join(" ")}</p>`}
    ${warnings.map((warning) => html`<p class="flag aside">${warning}</p>`)}
    ${table.questions.map((question) => html`<${SetAside} question=${question} onMove=${onMove} />`)}
  `;
}

/** Lists the labels that are none of a question's answers, and offers to give them one. */
function SetAside({ question, onMove }) {
  const { name, outcomes, set_aside: commonest, set_aside_count: total } = question;
  const others = commonest.reduce((rest, [, rows]) => rest - rows, total);
  const line = ([label, rows]) => html`
    <p class="flag aside set-aside" key=${label}>
      “${label}” is not an answer to ${name}, so it is set aside in ${counted(rows, "row")}.
      <select
        aria-label="Change ${label} to"
        value=""
        onChange=${({ target }) => onMove({ question: name, set_aside: label, label: target.value })}
      >
        <option value="">Change it to…</option>
        ${outcomes.map((outcome) => html`<option value=${outcome}>${outcome}</option>`)}
      </select>
    </p>
  `;
  return html`
    ${commonest.map(line)}
    ${others > 0 && html`<p class="flag aside">Also set aside: ${counted(others, "other label")}.</p>`}
  `;
}

function unanswerable({ questions, model }) {
  const names = questions.filter(({ answerable }) => !answerable).map(({ name }) => name);
  const advice = "Label some rows and press Teach, or choose another model.";
  if (!names.length) return [];
  return [`Untaught, ${model} answers only choices, so not ${names.join(" or ")}. ${advice}`];
}

function toFetch({ model, answers }, config) {
  const megabytes = config.models.find(({ name }) => name === model)?.download_mb;
  if (!megabytes || answers.some(Boolean)) return [];
  return [`Answer or Teach will first download ${model}, which is ${count(megabytes)} MB.`];
}
