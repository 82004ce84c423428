// The frame around the views. All stay mounted, so that leaving one loses nothing.

import { Chat } from "./chat/chat.js";
import { Choose } from "./decide/choose.js";
import { Pick } from "./decide/pick.js";
import { keepFocus } from "./focus.js";
import { Trace } from "./inspector/trace.js";
import { Problem } from "./parts.js";
import { html, render, useEffect, useState } from "./preact.js";
import { fetchConfig } from "./server.js";
import { Table } from "./table/table.js";
import { takeTokenFromAddress } from "./token.js";

const VIEWS = { chat: Chat, choose: Choose, pick: Pick, table: Table, trace: Trace };

function viewInAddress() {
  const name = location.hash.slice(1);
  return Object.hasOwn(VIEWS, name) ? name : "chat";
}

function Page({ config }) {
  const [shown, show] = useState(viewInAddress);
  useEffect(() => addEventListener("hashchange", () => show(viewInAddress())), []);
  return html`
    <header class="masthead">
      <h1><img src="mark.svg" alt="" width="20" height="20" />decidedly</h1>
      <nav aria-label="Views">
        ${Object.keys(VIEWS).map(
          (name) => html`<a href="#${name}" aria-current=${name === shown && "page"}>${name}</a>`,
        )}
      </nav>
    </header>
    ${Object.entries(VIEWS).map(
      ([name, View]) => html`
        <main class="${name}-view" hidden=${name !== shown}><${View} config=${config} /></main>
      `,
    )}
  `;
}

keepFocus();
try {
  await takeTokenFromAddress();
  render(html`<${Page} config=${await fetchConfig()} />`, document.body);
} catch (error) {
  render(html`<${Problem} text=${error.message} />`, document.body);
}
