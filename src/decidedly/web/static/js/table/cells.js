// What a table's cells hold, and what follows from them. Nothing here changes anything.

/** The probability from which a question's answers are as accurate as asked, and their share. */
export function promiseOf(round, accuracy) {
  return round?.thresholds.find((each) => each.accuracy === accuracy);
}

export function cellAt(table, row, column) {
  const { labels, rounds } = table.questions[column];
  const [answer, probability] = table.answers[row]?.[column] ?? [];
  const sure = probability >= promiseOf(rounds.at(-1), table.accuracy)?.least;
  return { label: labels[row] ?? undefined, answer, probability, sure };
}

export const labelCount = ({ labels }) =>
  Object.values(labels).filter((label) => label !== null).length;

/** Rows that the model can be asked about, and those of them that it has answered. */
export function progressOf(table) {
  const askable = table.rows.filter(([, , fault]) => !fault).length;
  return { askable, answered: table.answers.filter(Boolean).length };
}

/** Of the answers to rows with no label, how many there are and how many are sure. */
export function sureCount(table, column) {
  const tally = { open: 0, sure: 0 };
  for (let row = 0; row < table.rows.length; row++) {
    const { label, answer, sure } = cellAt(table, row, column);
    if (label !== undefined || answer === undefined) continue;
    tally.open += 1;
    tally.sure += sure;
  }
  return tally;
}

/** The rows in the file's order or, given a column, its least probable answers first. */
export function orderOf(table, column) {
  const rows = [...table.rows.keys()];
  if (column === null) return rows;
  const [UNANSWERED, LABELLED] = [2, 3];
  const ranks = rows.map((row) => {
    const { label, probability } = cellAt(table, row, column);
    return label === undefined ? (probability ?? UNANSWERED) : LABELLED;
  });
  return rows.sort((a, b) => ranks[a] - ranks[b]);
}

/** The key that gives each of the first outcomes. One that is a digit gets that digit. */
export function keysOf({ type, outcomes }) {
  if (type === "noul") return ["y", "n"];
  if (outcomes.every((outcome) => /^\d$/.test(outcome))) return outcomes;
  return [..."123456789"].slice(0, outcomes.length);
}
