// The chat view: a conversation, the box to ask in, and the inspector beside them.

import { fileStem } from "../format.js";
import { Inspector, Rewound, RunControls } from "../inspector/inspector.js";
import { Flag, Problem } from "../parts.js";
import { html, useEffect, useLayoutEffect, useMemo, useRef, useState } from "../preact.js";
import { Legend } from "../run/legend.js";
import { stateAt } from "../run/state.js";
import { AskBox } from "./askbox.js";
import { useComposing } from "./composing.js";
import { ConversationBar, useConversations } from "./conversations.js";
import { useRecipe } from "./recipe.js";
import { changedSince, isNewTo, reseeded, shownIn } from "./replies.js";
import { loadTrace } from "./store.js";
import { useLiveElsewhere, whenEnded } from "./tabs.js";
import { Turn } from "./turn.js";
import { Welcome } from "./welcome.js";

const NO_EVENTS = [];
const NEAR_THE_END_PX = 80;
const ROOM_FOR_THE_INSPECTOR = "(width >= 60rem) and (height >= 32rem)";

export function Chat({ config }) {
  const conversations = useConversations();
  const { run, paused, start, order } = useComposing(conversations);
  const form = useRecipe(config);
  const [inspecting, setInspecting] = useState(() => matchMedia(ROOM_FOR_THE_INSPECTOR).matches);
  const { id, turns } = conversations.current;
  const inspected = useInspected(turns, run);
  const elsewhere = useLiveElsewhere(turns, run?.replyId);
  const scroller = useFollowedEnd(`${id} ${turns.length}`);
  const busy = Boolean(run?.running);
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

function Pause({ run, children }) {
  const text = run?.held ? "Paused." : run?.running ? "Pausing…" : "The next reply starts paused.";
  return html`<div class="toolbar pause"><${Flag}>${text}<//>${children}</div>`;
}

/** The reply that the inspector shows, its events, and the step that they are wound to. */
function useInspected(turns, run) {
  const [index, select] = useState(null);
  const [step, onStep] = useState(null); // null follows the run's end
  const [stored, setStored] = useState(null);
  const turn = turns[index] ?? turns.at(-1);
  const reply = turn && shownIn(turn);
  const inMemory = reply && reply.id === run?.replyId;

  useLayoutEffect(() => onStep(null), [reply?.id, inMemory && run.running]);
  useEffect(() => {
    if (!reply || inMemory) return;
    let wanted = true;
    const keep = (events) => wanted && setStored({ replyId: reply.id, events });
    whenEnded(reply.id)
      .then(() => loadTrace(reply.id))
      .then(keep, () => keep(NO_EVENTS));
    return () => {
      wanted = false;
    };
  }, [reply?.id, inMemory]);

  const source = inMemory ? run : stored;
  const events = (reply && source?.replyId === reply.id && source.events) || NO_EVENTS;
  const steps = Math.min(step ?? events.length, events.length);
  const standing = useMemo(() => stateAt(events, steps), [events, steps]);
  const name = reply && `${fileStem(turn.question, reply.id)}.jsonl`;
  return { reply, name, events, steps, standing, rewound: steps < events.length, onStep, select };
}

/**
 * Keeps a scroller at its end as it grows, but never past the start of the last reply, and only
 * until the reader leaves it. A new `topic` returns.
 */
function useFollowedEnd(topic) {
  const ref = useRef();
  const following = useRef(true);
  useLayoutEffect(() => {
    following.current = true;
    ref.current?.scrollTo(0, 0);
  }, [topic]);
  useLayoutEffect(() => {
    const turn = following.current && ref.current?.querySelector(".turn:last-of-type");
    if (!turn) return;
    const { offsetTop } = turn.querySelector(".tries") ?? turn;
    ref.current.scrollTop = Math.max(ref.current.scrollTop, offsetTop);
  });
  function onScroll({ target: { scrollHeight, scrollTop, clientHeight } }) {
    following.current = scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PX;
  }
  return { ref, onScroll };
}
