// The chat view: a conversation, the box to ask in, and the inspector beside them.

import { Inspector, RunControls } from "../inspector/inspector.js";
import { Problem } from "../parts.js";
import { html, useEffect, useLayoutEffect, useMemo, useRef, useState } from "../preact.js";
import { stateAt } from "../run/state.js";
import { AskBox, useRecipe } from "./askbox.js";
import { useComposing } from "./composing.js";
import { ConversationBar, useConversations } from "./conversations.js";
import { loadTrace } from "./store.js";
import { Turn } from "./turn.js";
import { Welcome } from "./welcome.js";

const NO_EVENTS = [];
const NEAR_THE_END_PX = 80;

export function Chat({ offer }) {
  const conversations = useConversations();
  const { run, paused, start, order } = useComposing(conversations);
  const form = useRecipe(offer);
  const [problem, setProblem] = useState("");
  const [inspecting, setInspecting] = useState(() => matchMedia("(width >= 60rem)").matches);
  const { id, turns } = conversations.current;
  const inspected = useInspected(turns, run);
  const scroller = useFollowedEnd(`${id} ${turns.length}`);
  const busy = Boolean(run?.running);
  if (!conversations.saved) return null;

  /** Whether the server took the question. If not, the reason is shown. */
  async function compose(index, question, recipe, turning) {
    setProblem("");
    try {
      await start(index, question, recipe, turning);
      inspected.select(index);
      return true;
    } catch (error) {
      setProblem(error.message);
      return false;
    }
  }

  const ask = (question) => compose(turns.length, question, form.recipe);
  const stop = () => order("stop");
  const controls = html`<${RunControls} paused=${paused} held=${run?.held} order=${order} />`;

  function drawTurn(turn, index) {
    const reply = turn.replies[turn.shown];
    const live = busy && run.replyId === reply.id;
    return html`
      <${Turn}
        key="${id} ${index}"
        turn=${turn}
        run=${live && run}
        moment=${reply === inspected.reply && (live || inspected.rewound) && inspected.standing}
        controls=${!inspecting && controls}
        busy=${busy}
        inspected=${inspecting && reply === inspected.reply}
        onShow=${(shown) => conversations.setTurns((all) => all.with(index, { ...turn, shown }))}
        onRetry=${() => compose(index, turn.question, form.recipe)}
        onRival=${(words, rival) => compose(index, turn.question, reply.recipe, { words, rival })}
        onInspect=${() => {
          inspected.select(index);
          setInspecting(true);
        }}
      />
    `;
  }

  return html`
    <section class="stage" aria-label="Conversation">
      <${ConversationBar} conversations=${conversations} busy=${busy}>
        <button
          type="button"
          aria-pressed=${inspecting}
          onClick=${() => setInspecting(!inspecting)}
        >
          Inspector
        </button>
      <//>
      <div class="scroller" ...${scroller}>
        <div class="column">
          ${turns.length ? turns.map(drawTurn) : html`<${Welcome} onAsk=${ask} />`}
        </div>
      </div>
      <div class="column">
        <${Problem} text=${problem || conversations.problem} />
        <${AskBox} offer=${offer} form=${form} busy=${busy} onAsk=${ask} onStop=${stop} />
      </div>
    </section>
    ${inspecting && html`<${Inspector} ...${inspected}>${controls}<//>`}
  `;
}

/** The reply that the inspector shows, its events, and the step that they are wound to. */
function useInspected(turns, run) {
  const [index, select] = useState(null);
  const [step, onStep] = useState(null); // null follows the run's end
  const [stored, setStored] = useState(null);
  const turn = turns[index] ?? turns.at(-1);
  const reply = turn?.replies[turn.shown];
  const inMemory = reply && reply.id === run?.replyId;

  useEffect(() => {
    onStep(null);
    if (!reply || inMemory) return;
    const keep = (events) => setStored({ replyId: reply.id, events });
    loadTrace(reply.id).then(keep, () => keep(NO_EVENTS));
  }, [reply?.id, inMemory]);

  const source = inMemory ? run : stored;
  const events = (reply && source?.replyId === reply.id && source.events) || NO_EVENTS;
  const steps = Math.min(step ?? events.length, events.length);
  const standing = useMemo(() => stateAt(events, steps), [events, steps]);
  return { reply, events, steps, standing, rewound: steps < events.length, onStep, select };
}

/** Keeps a scroller at its end as it grows, until the reader leaves it. A new `topic` returns. */
function useFollowedEnd(topic) {
  const ref = useRef();
  const following = useRef(true);
  useLayoutEffect(() => {
    following.current = true;
  }, [topic]);
  useLayoutEffect(() => {
    if (following.current && ref.current?.querySelector(".turn")) {
      ref.current.scrollTop = ref.current.scrollHeight;
    }
  });
  function onScroll({ target: { scrollHeight, scrollTop, clientHeight } }) {
    following.current = scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PX;
  }
  return { ref, onScroll };
}
