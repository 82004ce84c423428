// The rows. Only those in sight are drawn, so the focus stays on the grid and names its cell.

import { percent } from "../format.js";
import { tint } from "../parts.js";
import { html, useLayoutEffect, useMemo, useState } from "../preact.js";
import { cellAt, failureAt, spelled } from "./cells.js";

const ROW_PX = 44;
const SPARE_ROWS = 5;
const DRAWN_CHARS = 300;
const TAGS_THAT_FIT = 3;
const CURSOR = "table-cursor";

export function Grid({ element, table, order, random, sorted, cursor, place, column, ...on }) {
  const [top, setTop] = useState(0);
  const [fitting, setFitting] = useState(0);
  const measure = () => {
    setTop(Math.floor(element.current.scrollTop / ROW_PX));
    setFitting(Math.ceil(element.current.clientHeight / ROW_PX));
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    reveal(element.current, place, column);
    measure();
  }, [cursor, place]);

  const first = Math.max(0, Math.min(top, order.length - 1) - SPARE_ROWS);
  const places = order.slice(first, top + fitting + SPARE_ROWS).map((_, index) => first + index);
  if (place < first) places.unshift(place);
  if (place > places.at(-1)) places.push(place);

  const widths = useMemo(() => table.questions.map(widthOf), [table.setup]);

  function onClick({ target }) {
    const { row } = target.closest("[data-row]")?.dataset ?? {};
    const pointed = target.closest("[data-column]")?.dataset.column ?? Math.max(column, 0);
    if (row !== undefined) on.onPoint({ row: Number(row), column: Number(pointed) });
  }

  const heading = (index, text, title) => html`
    <button type="button" tabindex="-1" title=${title} onClick=${() => on.onSort(index)}>
      ${text}
    </button>
  `;
  return html`
    <div
      class="grid"
      role="grid"
      tabindex="0"
      aria-label="Rows"
      aria-rowcount=${order.length + 1}
      aria-activedescendant=${column >= 0 ? CURSOR : null}
      ref=${element}
      style=${{ "--row": `${ROW_PX}px`, "--questions": table.questions.length }}
      onScroll=${measure}
      onClick=${onClick}
      onKeyDown=${on.onKeyDown}
    >
      <div class="grid-head" role="row" aria-rowindex="1">
        <div class="number" role="columnheader">${heading(null, "Row", "In the file’s order")}</div>
        <div class="text" role="columnheader">${table.text_columns.join(", ")}</div>
        ${table.questions.map(
          ({ name, instructions }, index) => html`
            <div class="cell" role="columnheader" style=${widths[index]} aria-sort=${index === sorted ? "ascending" : null}>
              ${heading(index, name, `${instructions}\nClick for the most doubtful first.`)}
            </div>
          `,
        )}
      </div>
      <div class="grid-body" role="rowgroup" style=${{ height: `${order.length * ROW_PX}px` }}>
        ${places.map(
          (at) => html`<${Row}
            key=${order[at]}
            table=${table}
            row=${order[at]}
            place=${at}
            isRandom=${random.has(order[at])}
            widths=${widths}
            active=${at === place ? column : null}
          />`,
        )}
      </div>
    </div>
  `;
}

/** Returns the style that lets a column grow until its longest answer fits, if there is room. */
function widthOf({ type, outcomes }) {
  const lengths = outcomes.map((outcome) => outcome.length).sort((first, second) => second - first);
  const shownAtOnce = lengths.slice(0, type === "tags" ? TAGS_THAT_FIT : 1);
  return { "--letters": shownAtOnce.reduce((sum, length) => sum + length + 1, 0) };
}

/** Scrolls the grid alone, where `scrollIntoView` would move the page too. */
function reveal(grid, place, column) {
  const head = grid.firstElementChild;
  const lowest = (place + 1) * ROW_PX + head.offsetHeight - grid.clientHeight;
  grid.scrollTop = Math.min(place * ROW_PX, Math.max(grid.scrollTop, lowest));
  const cell = head.querySelectorAll(".cell")[column];
  if (!cell) return;
  const rightmost = cell.offsetLeft + cell.offsetWidth - grid.clientWidth;
  const leftmost = column ? cell.offsetLeft - head.querySelector(".text").offsetWidth : 0;
  grid.scrollLeft = Math.max(rightmost, Math.min(grid.scrollLeft, leftmost));
}

function Row({ table, row, place, isRandom, widths, active }) {
  return useMemo(() => {
    const [number, text] = table.rows[row];
    const failure = failureAt(table, row);
    return html`
      <div
        role="row"
        aria-rowindex=${place + 2}
        aria-selected=${active !== null}
        data-row=${row}
        style=${{ top: `${place * ROW_PX}px` }}
      >
        <div class="number figure" role="rowheader">
          ${number}${isRandom && html`<small>random</small>`}
        </div>
        <div class="text" role="gridcell"><span dir="auto">${text.slice(0, DRAWN_CHARS)}</span></div>
        ${table.questions.map(
          (question, column) => html`
            <div class="cell" role="gridcell" data-column=${column} style=${widths[column]} id=${column === active ? CURSOR : null}>
              ${content(question, cellAt(table, row, column), failure)}
            </div>
          `,
        )}
      </div>
    `;
  }, [table, row, place, isRandom, active]);
}

function content(question, { label, answer, probability, sure, outdated, learned }, failure) {
  if (label !== undefined) {
    const dispute =
      ![undefined, label].includes(answer) && `The model says ${spelled(question, answer)}.`;
    return html`
      <span class="labelled ${dispute ? "disputed" : ""}" title=${dispute || spelled(question, label)}>
        <span class="value">${spelled(question, label)}</span>
        <span class="figure">label</span>
      </span>
    `;
  }
  if (answer === undefined) return failure && html`<span class="flag aside">not asked</span>`;
  const shown = spelled(question, answer);
  const source = outdated
    ? ", from before the latest teaching"
    : learned
      ? ", learned from this table"
      : "";
  return html`
    <span
      class="answer tinted ${outdated ? "outdated" : ""}"
      style=${tint(probability)}
      title=${shown + source}
    >
      <span class="value">${shown}</span>
      <span class="figure">
        ${sure && html`<span class="sure" role="img" aria-label="sure">✓</span>`}
        ${percent(probability)}
      </span>
    </span>
  `;
}
