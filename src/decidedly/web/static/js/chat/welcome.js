// What an empty conversation shows: the idea, and a question to try it on.

import { Examples } from "../parts.js";
import { html } from "../preact.js";

const QUESTIONS = ["What is the capital of France?", "Why do cats purr?", "What is a black hole?"];

export function Welcome({ onAsk }) {
  return html`
    <div class="welcome">
      <h2>This model cannot write.<br /><em>It can only decide.</em></h2>
      <ol class="idea">
        <li><b>Offer</b>A composer lists the words that might come next.</li>
        <li><b>Decide</b>The model gives each a probability, and the best one lands.</li>
        <li><b>Steer</b>Click any word to see its rivals, and choose another.</li>
      </ol>
      <${Examples} texts=${QUESTIONS} onPick=${onAsk} />
      <p class="aside">Small models are often wrong, even where they are sure.</p>
    </div>
  `;
}
