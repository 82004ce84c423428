// Going through the rows: their order, the cursor, and the keys that label.

import { html, useEffect, useMemo, useRef, useState } from "../preact.js";
import { cellAt, orderOf, tagsIn } from "./cells.js";
import { Button } from "./controls.js";
import { Dock } from "./dock.js";
import { Grid } from "./grid.js";
import { keysOf } from "./keys.js";

const PAGE_ROWS = 10;

/** `children` stand above the rows, beside the button that sorts them. */
export function Review({ table, ended, onLabel, children }) {
  const [sort, setSort] = useState({ name: null });
  const [cursor, setCursor] = useState({ row: 0, column: 0 });
  const undoable = useMemo(() => [], [table.setup]);
  const grid = useRef();
  const search = useRef();

  const sorted = table.questions.findIndex(({ name }) => name === sort.name);
  const column = Math.min(cursor.column, table.questions.length - 1);
  const question = table.questions[column];
  // Not on every label or answer, or rows would move from under the user's hands.
  const { rows: order, random } = useMemo(
    () => orderOf(table, sorted < 0 ? null : sorted),
    [sort, table.answers_key, table.job, ended],
  );
  const place = useMemo(() => order.indexOf(cursor.row), [order, cursor.row]);
  useEffect(() => {
    const atWork = grid.current.parentElement.contains(document.activeElement);
    if (sorted >= 0 && !atWork) setCursor({ row: order[0], column: sorted });
  }, [order]);

  const focusGrid = () => grid.current.focus({ preventScroll: true });

  function sortBy(index) {
    setSort({ name: table.questions[index]?.name ?? null });
    setCursor({ row: orderOf(table, index).rows[0], column: index ?? cursor.column });
    focusGrid();
  }

  function move(down, right = 0) {
    const within = (index, size) => Math.max(0, Math.min(size - 1, index));
    const row = order[within(place + down, order.length)];
    setCursor({ row, column: within(column + right, table.questions.length) });
  }

  function setLabel({ row, column: at }, label) {
    const { name, key } = table.questions[at];
    onLabel({ question: name, key, row, label });
  }

  function give(label, { stay = label === null } = {}) {
    const { row } = cursor;
    undoable.push({ row, column, label: question.labels[row] ?? null });
    setLabel({ row, column }, label);
    if (!stay) move(1);
    focusGrid();
  }

  /** Gives an outcome as the label. A tag is added or removed, and more may follow. */
  function choose(outcome) {
    if (question.type !== "tags") return give(outcome);
    const { label, answer } = cellAt(table, cursor.row, column);
    const present = tagsIn(label ?? answer);
    const tags = question.outcomes.filter((tag) => present.includes(tag) !== (tag === outcome));
    give(tags.join("|"), { stay: true });
  }

  function undo() {
    const { label, ...where } = undoable.pop() ?? {};
    if (label === undefined) return;
    setLabel(where, label);
    setCursor(where);
  }

  const moves = {
    ArrowDown: [1],
    ArrowUp: [-1],
    ArrowRight: [0, 1],
    ArrowLeft: [0, -1],
    PageDown: [PAGE_ROWS],
    PageUp: [-PAGE_ROWS],
    End: [order.length],
    Home: [-order.length],
  };

  function labelling({ key, ctrlKey, metaKey, altKey, shiftKey }) {
    if (!question || altKey) return null;
    if (ctrlKey || metaKey) return key === "z" && !shiftKey && undo;
    const cell = cellAt(table, cursor.row, column);
    const { label, answer } = cell;
    const keyed = keysOf(question, cell).get(key.toLowerCase());
    const shown = label ?? answer;
    if (keyed !== undefined) return () => choose(keyed);
    if (key === "Enter") return () => (shown === undefined ? move(1) : give(shown));
    if (key === "Backspace" || key === "Delete") return () => label === undefined || give(null);
    return null;
  }

  function onKeyDown(event) {
    if (event.target !== grid.current) return;
    const step = !event.altKey && Object.hasOwn(moves, event.key) && moves[event.key];
    const action = labelling(event);
    if (step) move(...step);
    else if (action && !event.repeat) action(); // a held key must not label row after row
    if (step || action) event.preventDefault();
    else if (/^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey) search.current?.focus();
  }

  return html`
    <div class="table-status">
      <div>${children}</div>
      ${
        question &&
        html`
          <${Button} aria-pressed=${sorted >= 0} onClick=${() => sortBy(sorted < 0 ? column : null)}>
            Sort by doubt
          <//>
        `
      }
    </div>
    <div class="review card">
      <${Grid}
        element=${grid}
        table=${table}
        order=${order}
        random=${random}
        sorted=${sorted}
        cursor=${cursor}
        place=${place}
        column=${column}
        onSort=${sortBy}
        onPoint=${setCursor}
        onKeyDown=${onKeyDown}
      />
      ${
        question &&
        html`<${Dock}
          table=${table}
          row=${cursor.row}
          column=${column}
          search=${search}
          isRandom=${random.has(cursor.row)}
          onChoose=${choose}
          onGive=${give}
          onLeave=${focusGrid}
        />`
      }
    </div>
  `;
}
