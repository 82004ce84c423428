// What follows from a conversation's replies: what a model is told, and what has gone out of date.

const MOST_EARLIER_TURNS = 100;
const SEEDS = 2 ** 32;

export const shownIn = (turn) => turn.replies[turn.shown];

/** A reply's text. One that was cut off by a reload has only its drafts. */
export function textOf(reply) {
  const picked = reply.tries.find(({ attempt }) => attempt === reply.picked);
  return (picked ?? reply.result ?? reply.tries[0])?.text ?? "";
}

/** Earlier turns as the model is told them, each with the reply that is shown. */
export function historyOf(turns) {
  return turns.slice(-MOST_EARLIER_TURNS).flatMap((turn) => {
    const content = textOf(shownIn(turn));
    const pair = [
      { role: "user", content: turn.question },
      { role: "assistant", content },
    ];
    return content ? pair : [];
  });
}

/** The first earlier turn that now reads otherwise than when `reply` was composed. */
export function changedSince(reply, turns) {
  return turns.find((turn, index) => {
    const told = turn.replies[reply.follows[index]];
    return told && textOf(told) !== textOf(shownIn(turn));
  });
}

/** The shown reply's recipe with an unused seed, as the same one would repeat every request. */
export function reseeded(turn) {
  const seeds = turn.replies.map(({ recipe }) => Number(recipe.seed));
  return { ...shownIn(turn).recipe, seed: (Math.max(...seeds) + 1) % SEEDS };
}

/** Whether two recipes are the same, but for their seeds. */
export function alike(one, other) {
  const gist = ({ composer, model, settings }) =>
    JSON.stringify([composer, model, Object.entries(settings).sort()]);
  return gist(one) === gist(other);
}

/** Whether `recipe` is one that has not yet been tried on this turn. */
export const isNewTo = (turn, recipe) =>
  !turn.replies.some(
    (reply) => alike(reply.recipe, recipe) && Number(reply.recipe.seed) === Number(recipe.seed),
  );

/** The number, from 1, of an earlier reply that the shown one repeats by the same recipe, or 0. */
export function repeated(turn) {
  const reply = shownIn(turn);
  const isUsersChoice = reply.turned_at !== null || reply.picked !== undefined;
  if (reply.result?.stop !== "complete" || !textOf(reply) || isUsersChoice) return 0;
  const same = (other) => alike(other.recipe, reply.recipe) && textOf(other) === textOf(reply);
  return turn.replies.slice(0, turn.shown).findIndex(same) + 1;
}
