// The token that the server demands with every call. web/access.py says why it is no cookie.

const KEY = "token";

// This is used only if the browser refuses to store the token.
let unstoredToken = null;

const bearer = (token) => ({ Authorization: `Bearer ${token}` });

/**
 * Moves the token from the page's address to the browser's storage, where a reload and other tabs
 * find it. The server is asked first, so that an old link cannot replace a token that works.
 */
export async function takeTokenFromAddress() {
  const token = new URLSearchParams(location.search).get(KEY);
  if (token === null) return;
  const response = await fetch("api/token", { headers: bearer(token) }).catch(() => null);
  if (response === null) return;
  try {
    if (response.ok) localStorage.setItem(KEY, token);
    history.replaceState(null, "", location.pathname + location.hash);
  } catch {
    unstoredToken = token; // it also stays in the address, so that a reload works
  }
}

/** Returns the header that carries the token. It is read each time, as another tab may renew it. */
export function tokenHeader() {
  try {
    return bearer(unstoredToken ?? localStorage.getItem(KEY));
  } catch {
    return {};
  }
}
