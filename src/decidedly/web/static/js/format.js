// Numbers and odd characters, as people read them.

export function percent(probability) {
  if (probability > 0 && probability < 0.005) return "<1%";
  return `${Math.round(probability * 100)}%`;
}

export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const dollars = (usd) => `$${usd.toFixed(4)}`;
export const spaced = (name) => name.replaceAll("_", " ");

export function duration(seconds) {
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
}

/** White space that would otherwise not be seen: at the end of a text, or not a plain space. */
export function visible(text) {
  return text.replace(/ $/, "␣").replaceAll("\n", "↵").replaceAll("\t", "⇥");
}

/** Tokens are as billed where a server reports them, and otherwise modelled. */
export function tokensLabel(spent) {
  return spent.input_tokens === spent.modelled_tokens ? "modelled tokens" : "tokens";
}

export function spendingLine(spent) {
  return [
    spent.model,
    counted(spent.requests, "request"),
    `${count(spent.input_tokens)} ${tokensLabel(spent)}`,
    duration(spent.seconds),
  ].join(" · ");
}
