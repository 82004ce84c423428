// Which keys give which labels.

const DIGITS = [..."1234567890"];

const leadingNumber = (outcome) => outcome.match(/^\d+([.,]\d+)?/)?.[0];

/** Whether a question's outcomes are named by numbers, which are then typed as they are. */
export function isNumbered({ outcomes }) {
  return 2 * outcomes.filter(leadingNumber).length >= outcomes.length;
}

/** Returns the outcome whose number has been typed, unless more digits could give another. */
export function outcomeNumbered(question, typed) {
  if (!typed || !isNumbered(question)) return undefined;
  const begun = question.outcomes.filter((outcome) => leadingNumber(outcome)?.startsWith(typed));
  return begun.length === 1 && leadingNumber(begun[0]) === typed ? begun[0] : undefined;
}

/** Returns a Map from each key to its outcome. Of many, the digits give a cell's `likeliest`. */
export function keysOf(question, { likeliest = [] }) {
  const { type, outcomes } = question;
  if (type === "noul") return new Map(outcomes.map((outcome) => [outcome[0], outcome]));
  if (isNumbered(question)) {
    const pairs = DIGITS.toSorted().map((digit) => [digit, outcomeNumbered(question, digit)]);
    return new Map(pairs.filter(([, outcome]) => outcome !== undefined));
  }
  const offered = likeliest.length ? likeliest.map((index) => outcomes[index]) : outcomes;
  const digits = DIGITS.slice(0, offered.length === DIGITS.length ? undefined : -1);
  return new Map(offered.slice(0, digits.length).map((outcome, at) => [digits[at], outcome]));
}
