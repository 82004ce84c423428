// One request and its response: as probability bars, and raw.

import { count, duration, tokensLabel } from "../format.js";
import { Bars } from "../parts.js";
import { html, useState } from "../preact.js";

export function Exchange({ exchange: { round, request, response, input_tokens, seconds, spent } }) {
  const [wanted, want] = useState(null);
  const groups = answerGroups(request.questions, response.answers);
  const group = groups.find(({ name }) => name === wanted) ?? groups[0];
  return html`
    <section>
      <h3 class="eyebrow">Latest request</h3>
      <p class="aside">
        Round ${round} · ${count(input_tokens)} ${tokensLabel(spent)} · ${duration(seconds)}
      </p>
      ${
        groups.length > 1 &&
        html`
          <select
            aria-label="Answers to show"
            value=${group.name}
            onChange=${(event) => want(event.target.value)}
          >
            ${groups.map(({ name }) => html`<option value=${name}>${name}</option>`)}
          </select>
        `
      }
      ${group?.asked && html`<p class="asked">${group.asked}</p>`}
      ${group && html`<${Bars} label="Probabilities" options=${ranked(group.options())} />`}
      <${Raw} label="Raw request" value=${request} />
      <${Raw} label="Raw response" value=${response} />
    </section>
  `;
}

/** One group for each Choice or Score, and one for all the Nouls, since each has only one bar. */
function answerGroups(questions, answers) {
  const names = Object.keys(questions).filter((name) => Object.hasOwn(answers, name));
  const isNoul = (name) => answers[name].type === "noul";
  const groups = names
    .filter((name) => !isNoul(name))
    .map((name) => ({
      name: `${answers[name].type} “${name}”`,
      asked: inWords(questions[name].instructions),
      options: () =>
        Object.entries(answers[name].probabilities).map(([option, probability]) => ({
          text: optionText(option, questions[name]),
          probability,
        })),
    }));
  const nouls = names.filter(isNoul);
  const yesOrNo = {
    name: "yes or no",
    asked: "The chance of a yes:",
    options: () =>
      nouls.map((name) => ({
        text: inWords(questions[name].instructions) || name,
        probability: answers[name].noul,
      })),
  };
  return nouls.length ? [...groups, yesOrNo] : groups;
}

/** Instructions and descriptions are text, or objects that hold their text under one of these. */
function inWords(content) {
  const text = content?.question ?? content?.reply ?? content?.text ?? content?.meaning ?? content;
  return typeof text === "string" ? text : "";
}

const optionText = (option, question) => inWords(question.criteria?.[option]) || option;
const ranked = (options) => options.toSorted((a, b) => b.probability - a.probability);

/** A request can be 100 KB, so it is laid out only while it is open. */
function Raw({ label, value }) {
  const [open, setOpen] = useState(false);
  return html`
    <details onToggle=${(event) => setOpen(event.target.open)}>
      <summary>${label}</summary>
      ${open && html`<pre tabindex="0">${JSON.stringify(value, null, 2)}</pre>`}
    </details>
  `;
}
