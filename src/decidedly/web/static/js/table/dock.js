// Under the rows: the cursor's text in full, and its question's answers as buttons.

import { count, percent } from "../format.js";
import { tint } from "../parts.js";
import { html, useEffect, useState } from "../preact.js";
import { cellAt, failureAt, spelled, tagsIn } from "./cells.js";
import { Button } from "./controls.js";
import { isNumbered, keysOf, outcomeNumbered } from "./keys.js";

const MOST_SHOWN = 12;
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

/** `onChoose` takes an outcome that was chosen, and `onGive` a whole label, or null to clear it. */
export function Dock({ table, row, column, isRandom, search, onChoose, onGive, onLeave }) {
  const [typed, setTyped] = useState("");
  const [pointed, setPointed] = useState(null); // the match that Enter would choose
  const question = table.questions[column];
  const [number, text] = table.rows[row];
  const cell = cellAt(table, row, column);
  const { label, answer, probability } = cell;
  const failure = failureAt(table, row);
  const keys = keysOf(question, cell);
  const keyOf = new Map([...keys].map(([key, outcome]) => [outcome, key]));
  const isTags = question.type === "tags";
  const [labelled, answered] = [label, answer].map((value) => (isTags ? tagsIn(value) : [value]));

  function type(letters) {
    setTyped(letters);
    setPointed(letters.trim() ? 0 : null);
  }
  useEffect(() => type(""), [column, table.setup]);

  // Outcomes that digits do not rank, such as numbered ones, keep their own order.
  const ranked = cell.likeliest?.length && !isNumbered(question) ? [...keys.values()] : [];
  const found = matching([...new Set([...ranked, ...question.outcomes])], typed);
  const start = MOST_SHOWN * Math.floor((pointed ?? 0) / MOST_SHOWN);
  const shown = found.filter(
    (outcome, at) =>
      (at >= start && at < start + MOST_SHOWN) ||
      (pointed === null && [...labelled, ...answered].includes(outcome)),
  );

  function choose(outcome) {
    type("");
    onChoose(outcome);
  }

  function onInput({ target }) {
    const numbered = outcomeNumbered(question, target.value);
    if (numbered === undefined) return type(target.value);
    target.value = ""; // the state may be empty already, and then nothing would be drawn
    choose(numbered);
  }

  function onKeyDown(event) {
    if (Object.hasOwn(STEPS, event.key) && found.length) {
      event.preventDefault();
      const step = STEPS[event.key];
      setPointed(pointed === null ? 0 : (pointed + step + found.length) % found.length);
    }
    if (event.key === "Enter" && found[pointed] !== undefined) choose(found[pointed]);
    if (event.key === "Escape") {
      type("");
      onLeave();
    }
  }

  const option = (outcome) => {
    const key = pointed === null && keyOf.get(outcome);
    const isPointed = outcome === found[pointed];
    const isAnswer = answered.includes(outcome);
    return html`
      <${Button}
        key=${outcome}
        class="${isAnswer ? "tinted" : ""} ${isPointed ? "pointed" : ""}"
        style=${isAnswer ? tint(probability) : null}
        aria-pressed=${labelled.includes(outcome)}
        aria-keyshortcuts=${key || null}
        onClick=${() => choose(outcome)}
      >
        ${key && html`<kbd aria-hidden="true">${key}</kbd>`}
        ${isPointed && html`<kbd aria-hidden="true">Enter</kbd>`}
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
        <span>
          Row ${number}${isRandom && ", drawn at random"} · ${question.instructions || question.name}
        </span>
        ${
          answer !== undefined &&
          html`<span>model: ${spelled(question, answer)}, ${percent(probability)}</span>`
        }
      </p>
      <div class="options">
        ${
          question.outcomes.length > keys.size &&
          html`<input
            key="search"
            ref=${search}
            aria-label="Find an answer"
            placeholder="Type to find one of ${count(question.outcomes.length)}"
            value=${typed}
            onInput=${onInput}
            onKeyDown=${onKeyDown}
          />`
        }
        ${shown.map(option)}
        ${!found.length && html`<span class="aside">No answer has that in its name.</span>`}
        ${
          isTags &&
          html`<${Button} key="none" aria-pressed=${label === ""} onClick=${() => onGive("")}>
            No tags
          <//>`
        }
        <${Button} key="clear" class="quiet" off=${label === undefined} onClick=${() => onGive(null)}>
          Clear
        <//>
      </div>
      <p class="aside keys">
        <span><kbd>↑</kbd><kbd>↓</kbd><kbd>←</kbd><kbd>→</kbd> move</span>
        <span>
          ${question.type === "noul" ? html`<kbd>y</kbd><kbd>n</kbd> ` : "Digits "}
          ${isTags ? "add or remove a tag" : "label"}
        </span>
        <span><kbd>Enter</kbd> agree</span>
        <span><kbd>Backspace</kbd> clear</span>
        <span><kbd>Ctrl</kbd><kbd>Z</kbd> undo</span>
      </p>
    </section>
  `;
}

/** Returns the name itself first, then those that start so, then those that hold it. */
function matching(outcomes, typed) {
  const plain = (text) => text.toLowerCase().replaceAll("_", " ").trim();
  const wanted = plain(typed);
  const rank = (name) => (plain(name) === wanted ? 0 : plain(name).startsWith(wanted) ? 1 : 2);
  return outcomes
    .filter((name) => plain(name).includes(wanted))
    .sort((first, second) => rank(first) - rank(second));
}
