// Under the rows: the cursor's text in full, and its question's answers as buttons.

import { count, percent } from "../format.js";
import { tint } from "../parts.js";
import { html, useEffect, useState } from "../preact.js";
import { cellAt, keysOf } from "./cells.js";
import { Button } from "./controls.js";

const MOST_SHOWN = 12;

export function Dock({ table, row, column, search, onGive, onLeave }) {
  const [typed, setTyped] = useState("");
  const question = table.questions[column];
  const [number, text, fault] = table.rows[row];
  const { label, answer, probability } = cellAt(table, row, column);
  const failure = fault ?? table.failureAt(row);
  const keys = keysOf(question);
  useEffect(() => setTyped(""), [column, table.setup]);

  const found = matching(question.outcomes, typed);
  const shown = found.filter(
    (outcome, index) => index < MOST_SHOWN || (!typed && [label, answer].includes(outcome)),
  );

  function give(outcome) {
    setTyped("");
    onGive(outcome);
  }

  function onKeyDown(event) {
    if (event.key === "Enter" && typed.trim() && found.length) give(found[0]);
    if (event.key === "Escape") {
      setTyped("");
      onLeave();
    }
  }

  const option = (outcome) => {
    const key = !typed && keys[question.outcomes.indexOf(outcome)];
    return html`
      <${Button}
        key=${outcome}
        class=${outcome === answer ? "tinted" : ""}
        style=${outcome === answer ? tint(probability) : null}
        aria-pressed=${outcome === label}
        aria-keyshortcuts=${key || null}
        onClick=${() => give(outcome)}
      >
        ${key && html`<kbd aria-hidden="true">${key}</kbd>`}
        ${typed && outcome === found[0] && html`<kbd aria-hidden="true">Enter</kbd>`}
        <span>${outcome}</span>
      <//>
    `;
  };

  return html`
    <section class="dock" aria-label="Label">
      <p class="dock-text" dir="auto" key=${row}>
        ${text}${failure && html`<span class="flag">${failure}</span>`}
      </p>
      <p class="aside dock-question">
        <span>Row ${number} · ${question.instructions || question.name}</span>
        ${answer !== undefined && html`<span>model: ${answer}, ${percent(probability)}</span>`}
      </p>
      <div class="options">
        ${
          question.outcomes.length > keys.length &&
          html`<input
            key="search"
            ref=${search}
            aria-label="Find an answer"
            placeholder="Type to find one of ${count(question.outcomes.length)}"
            value=${typed}
            onInput=${(event) => setTyped(event.target.value)}
            onKeyDown=${onKeyDown}
          />`
        }
        ${shown.map(option)}
        ${!found.length && html`<span class="aside">No answer has that in its name.</span>`}
        <${Button} key="clear" class="quiet" off=${label === undefined} onClick=${() => give(null)}>
          Clear
        <//>
      </div>
      <p class="aside keys">
        <span><kbd>↑</kbd><kbd>↓</kbd><kbd>←</kbd><kbd>→</kbd> move</span>
        <span>
          <kbd>${keys[0]}</kbd>${keys.length > 2 && "– "}<kbd>${keys.at(-1)}</kbd> label
        </span>
        <span><kbd>Enter</kbd> agree</span>
        <span><kbd>Backspace</kbd> clear</span>
        <span><kbd>Ctrl</kbd><kbd>Z</kbd> undo</span>
      </p>
    </section>
  `;
}

/** The name itself comes first, then those that start so, then those that hold it. */
function matching(outcomes, typed) {
  const plain = (text) => text.toLowerCase().replaceAll("_", " ").trim();
  const wanted = plain(typed);
  const rank = (name) => (plain(name) === wanted ? 0 : plain(name).startsWith(wanted) ? 1 : 2);
  return outcomes.filter((name) => plain(name).includes(wanted)).sort((a, b) => rank(a) - rank(b));
}
