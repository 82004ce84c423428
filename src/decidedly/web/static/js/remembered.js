// Choices that outlast a reload.

import { useEffect, useState } from "./preact.js";

const changes = new EventTarget();

/**
 * State that every view with this `key` shares. `storage` is "localStorage", or "sessionStorage"
 * for what should go with the tab. A browser that refuses to store only forgets it.
 */
export function useRemembered(storage, key, initial) {
  const [value, setValue] = useState(() => attempt(() => JSON.parse(window[storage][key])));
  useEffect(() => changes.addEventListener(key, ({ detail }) => setValue(detail)), []);
  function remember(detail) {
    setValue(detail);
    changes.dispatchEvent(new CustomEvent(key, { detail }));
    attempt(() => window[storage].setItem(key, JSON.stringify(detail)));
  }
  return [value ?? initial, remember];
}

/** The model for "compose", "ground" or "judge". A new default on the server prevails. */
export function useModel(config, purpose) {
  const usual = config.default_models[purpose];
  const [name, choose] = useRemembered("localStorage", `${purpose} in place of ${usual}`, usual);
  return [config.models.some((model) => model.name === name) ? name : usual, choose];
}

function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
