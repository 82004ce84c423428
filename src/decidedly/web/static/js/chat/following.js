// Keeps the reply that is being composed in view.

import { useLayoutEffect, useRef } from "../preact.js";

const NEAR_THE_END_PX = 80;

/**
 * Keeps a scroller at its end as it grows, but never past the start of the last reply, and only
 * until the reader leaves it. A new `topic` returns.
 */
export function useFollowedEnd(topic) {
  const ref = useRef();
  const following = useRef(true);
  const placedAt = useRef(0);
  useLayoutEffect(() => {
    following.current = true;
    ref.current?.scrollTo(0, 0);
  }, [topic]);
  useLayoutEffect(() => {
    const turn = following.current && ref.current?.querySelector(".turn:last-of-type");
    if (!turn) return;
    const { offsetTop } = turn.querySelector(".tries, .progress") ?? turn;
    ref.current.scrollTop = Math.max(ref.current.scrollTop, offsetTop);
    placedAt.current = ref.current.scrollTop;
  });
  function onScroll({ target: { scrollHeight, scrollTop, clientHeight } }) {
    if (scrollTop === placedAt.current) return; // It was not the reader who scrolled.
    following.current = scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PX;
  }
  return { ref, onScroll };
}
