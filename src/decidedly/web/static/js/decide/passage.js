// A sample passage in the chosen ink, ground, typeface and size, read at the chosen pace.

import { html, useEffect, useState } from "../preact.js";

const WORDS = `The keeper climbed the stairs at dusk, as she had every evening for thirty years, and
  lit the lamp. Far out on the water, a small boat saw it and turned for home.`.split(/\s+/);

export function Passage({ look }) {
  const [place, setPlace] = useState(null); // the word being read, while the pace is played

  useEffect(() => {
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    setPlace(look && !still ? 0 : null);
  }, [look]);

  useEffect(() => {
    if (place === null || !look) return;
    const next = place + 1 < WORDS.length ? place + 1 : null;
    const timer = setTimeout(() => setPlace(next), 60_000 / look.words_per_minute);
    return () => clearTimeout(timer);
  }, [place, look]);

  const style = look && {
    color: look.colour,
    backgroundColor: look.background,
    fontSize: `${look.size_px}px`,
  };
  const toggle = () => setPlace(place === null ? 0 : null);
  return html`
    <figure class="passage card">
      <figcaption class="toolbar">
        ${
          look
            ? html`
              <span>Contrast <b>${look.contrast.toFixed(1)}:1</b></span>
              ${look.enhanced && html`<span class="badge">WCAG AAA</span>`}
              <button type="button" class="quiet last" onClick=${toggle}>
                ${place === null ? "Read" : "Reading"} at ${look.words_per_minute} words a minute
              </button>
            `
            : html`<span class="aside">This passage takes on what the model chooses.</span>`
        }
      </figcaption>
      <p style=${style} data-typeface=${look?.typeface}>
        ${WORDS.map((word, index) => [index === place ? html`<u>${word}</u>` : word, " "])}
      </p>
    </figure>
  `;
}
