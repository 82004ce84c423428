// Numbers and odd characters, as people read them.

export function percent(probability) {
  if (probability > 0 && probability < 0.005) return "<1%";
  return `${Math.round(probability * 100)}%`;
}

export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const dollars = (usd) => `$${usd.toFixed(4)}`;
export const spaced = (name) => name.replaceAll("_", " ");

/** At most `most` characters, with an ellipsis where the text was cut. */
export function clipped(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

/** The stem of a file's name: the first words of its title, and the start of its id. */
export function fileStem(title, id) {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]{1,20}/gu) ?? [];
  return [...words.slice(0, 6), id.slice(0, 8)].join("-");
}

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
