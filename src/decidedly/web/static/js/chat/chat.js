// The chat view: a conversation, the box to ask in, and the inspector beside them.

import { Inspector, Rewound, RunControls } from "../inspector/inspector.js";
import { Flag, Problem } from "../parts.js";
import { html, useEffect, useRef, useState } from "../preact.js";
import { Legend } from "../run/legend.js";
import { AskBox } from "./askbox.js";
import { useComposing } from "./composing.js";
import { ConversationBar, useConversations } from "./conversations.js";
import { useFollowedEnd } from "./following.js";
import { useInspected } from "./inspected.js";
import { useRecipe } from "./recipe.js";
import { changedSince, isNewTo, reseeded, shownIn } from "./replies.js";
import { loadTrace, saveTrace } from "./store.js";
import { useLiveElsewhere } from "./tabs.js";
import { Turn } from "./turn.js";
import { Welcome } from "./welcome.js";

const ROOM_FOR_THE_INSPECTOR = "(width >= 60rem) and (height >= 32rem)";

export function Chat({ config }) {
  const conversations = useConversations();
  const { run, paused, start, order } = useComposing(conversations);
  const form = useRecipe(config);
  const [inspecting, setInspecting] = useState(() => matchMedia(ROOM_FOR_THE_INSPECTOR).matches);
  const { id, turns } = conversations.current;
  const inspected = useInspected(conversations.current, run);
  const elsewhere = useLiveElsewhere(turns, run?.replyId);
  const scroller = useFollowedEnd(`${id} ${turns.length}`);
  const busy = Boolean(run?.running);
  useOwnContext(conversations, form);
  if (!conversations.saved) return null;

  /** Whether the server took the question. If not, the reason is shown. */
  async function compose(index, question, recipe, steering) {
    conversations.setProblem("");
    try {
      if (elsewhere.length) throw new Error("Another tab is answering here; wait, or stop it.");
      const started = await start(index, question, recipe, steering);
      if (started) inspected.select(index);
      return started;
    } catch (error) {
      conversations.setProblem(error.message);
      return false;
    }
  }

  /** Adds a copy of a turn's reply in which another of its alternatives counts. */
  async function pickAlternative(index, attempt) {
    const original = shownIn(turns[index]);
    const reply = { ...original, id: crypto.randomUUID(), picked: attempt };
    await loadTrace(original.id)
      .then((events) => events && saveTrace(reply.id, events))
      .catch(conversations.cannotStore);
    conversations.setTurns((all) => {
      const replies = [...all[index].replies, reply];
      return all.with(index, { ...all[index], replies, shown: replies.length - 1 });
    });
  }

  /** Whoever moves a run on wants to see where it goes. */
  function command(name) {
    if (name !== "pause") inspected.onStep(null);
    order(name);
  }

  function toggleInspector() {
    inspected.onStep(null);
    setInspecting(!inspecting);
  }

  const ask = (question) => compose(turns.length, question, form.recipe);
  const stop = () => command("stop");
  const controls = html`<${RunControls} paused=${paused} held=${run?.held} order=${command} />`;

  function drawTurn(turn, index) {
    const reply = shownIn(turn);
    const live = busy && run.replyId === reply.id;
    const rewound = reply === inspected.reply && inspected.rewound;
    const again = (recipe, steering) => compose(index, turn.question, recipe, steering);
    return html`
      <${Turn}
        key="${id} ${index}"
        turn=${turn}
        run=${live && run}
        elsewhere=${elsewhere.includes(reply.id)}
        moment=${reply === inspected.reply && (live || rewound) && inspected.standing}
        changed=${changedSince(reply, turns)}
        busy=${busy || elsewhere.length > 0}
        inspected=${inspecting && reply === inspected.reply}
        onShow=${(shown) => conversations.setTurns((all) => all.with(index, { ...turn, shown }))}
        onRetry=${() => again(reseeded(turn))}
        onRetryAnew=${isNewTo(turn, form.recipe) && (() => again(form.recipe))}
        onRival=${(words, rival) => again(reply.recipe, { words, rival })}
        onPick=${(attempt) => pickAlternative(index, attempt)}
        onInspect=${() => {
          inspected.select(index);
          setInspecting(true);
        }}
      >
        ${rewound && html`<${Rewound} ...${inspected} />`}
      <//>
    `;
  }

  const blanks = turns.some((turn) => shownIn(turn).recipe.composer === "diffuse");
  return html`
    <section class="stage" aria-label="Conversation">
      <${ConversationBar} conversations=${conversations} busy=${busy}>
        <button type="button" aria-pressed=${inspecting} onClick=${toggleInspector}>
          Inspector
        </button>
      <//>
      <div class="scroller" ...${scroller}>
        <div class="column">
          ${turns.length ? html`<${Legend} blanks=${blanks} />` : html`<${Welcome} onAsk=${ask} />`}
          ${turns.map(drawTurn)}
        </div>
      </div>
      <div class="column">
        ${paused && html`<${Pause} run=${run}>${!inspecting && controls}<//>`}
        <${Problem} text=${conversations.problem} />
        <${AskBox} config=${config} form=${form} busy=${busy} onAsk=${ask} onStop=${stop} />
      </div>
    </section>
    ${inspecting && html`<${Inspector} ...${inspected}>${controls}<//>`}
  `;
}

/** A context belongs to its conversation, so it must not follow the user into another. */
function useOwnContext({ saved, current }, form) {
  const shownId = useRef(null);
  useEffect(() => {
    if (!saved) return;
    const lastTurn = current.turns.at(-1);
    if (shownId.current) form.takeContextOf(lastTurn && shownIn(lastTurn).recipe);
    shownId.current = current.id;
  }, [current.id, Boolean(saved)]);
}

function Pause({ run, children }) {
  const text = run?.held ? "Paused." : run?.running ? "Pausing…" : "The next reply starts paused.";
  return html`<div class="toolbar pause"><${Flag}>${text}<//>${children}</div>`;
}
