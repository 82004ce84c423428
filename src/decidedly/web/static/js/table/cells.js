// What a table's cells hold, and what follows from them. Nothing here changes anything.

// Among so few unlabelled rows, a random one could hardly be told from a doubtful one.
const FEWEST_TO_MIX = 12;

/** Returns a row's `label`, its `answer` with its `probability`, and the server's marks on that. */
export function cellAt(table, row, column) {
  const label = table.questions[column].labels[row] ?? undefined;
  return { ...table.answers[row]?.[column], label };
}

export const labelCount = ({ labels }) =>
  Object.values(labels).filter((label) => label !== null).length;

/** Returns the tags in a label or an answer. */
export const tagsIn = (value) => (value ? value.split("|") : []);

/** Returns a label or an answer as it is shown. */
export function spelled({ type }, value) {
  return type === "tags" ? tagsIn(value).join(", ") || "no tags" : value;
}

/** Returns why a row could not be asked, if it lacks an answer for such a reason. */
export function failureAt(table, row) {
  const [, , fault] = table.rows[row];
  return fault ?? (isAnswered(table, row) ? undefined : table.failures[row]);
}

function isAnswered(table, row) {
  const cells = table.answers[row];
  return Boolean(cells) && table.questions.every(({ answerable }, at) => !answerable || cells[at]);
}

/** Counts the rows that can be asked, those answered, and those of them answered before teaching. */
export function progressOf(table) {
  const progress = { askable: 0, answered: 0, outdated: 0 };
  table.rows.forEach(([, , fault], row) => {
    if (!fault) progress.askable += 1;
    if (!isAnswered(table, row)) return;
    progress.answered += 1;
    if (table.answers[row].some((cell) => cell?.outdated)) progress.outdated += 1;
  });
  return progress;
}

/** Counts the answers to rows with no label, and those of them that are sure. */
export function sureCount(table, column) {
  const tally = { open: 0, sure: 0 };
  for (let row = 0; row < table.rows.length; row++) {
    const { label, answer, sure, outdated } = cellAt(table, row, column);
    if (label !== undefined || answer === undefined || outdated) continue;
    tally.open += 1;
    if (sure) tally.sure += 1;
  }
  return tally;
}

/**
 * Returns the `rows` in the file's order or, given a column, its least probable answers first.
 * Every other one of those is then `random`, so that labelling them also measures the accuracy.
 */
export function orderOf(table, column) {
  const all = [...table.rows.keys()];
  const random = new Set();
  if (column === null) return { rows: all, random };

  const isOpen = (row) => cellAt(table, row, column).label === undefined && !table.rows[row][2];
  const shuffled = table.shuffled.filter(isOpen);
  const probabilities = all.map((row) => cellAt(table, row, column).probability);
  const doubtful = shuffled
    .filter((row) => probabilities[row] !== undefined)
    .sort((first, second) => probabilities[first] - probabilities[second] || first - second);

  const placed = new Set();
  const nextOf = (rows) => {
    let at = 0;
    return () => {
      while (placed.has(rows[at])) at += 1;
      return rows[at];
    };
  };
  const [nextDoubtful, nextRandom] = [nextOf(doubtful), nextOf(shuffled)];
  const mixes = shuffled.length >= FEWEST_TO_MIX;
  while (placed.size < shuffled.length) {
    const row = mixes && placed.size % 2 ? undefined : nextDoubtful();
    if (row === undefined) random.add(nextRandom());
    placed.add(row ?? nextRandom());
  }
  return { rows: [...placed, ...all.filter((row) => !placed.has(row))], random };
}
