// An open table: the bar that answers it, its rows, and the panel that teaches.

import { count, counted, dollars, duration } from "../format.js";
import { ModelSelect, Problem, Progress } from "../parts.js";
import { html, useEffect, useMemo, useRef, useState } from "../preact.js";
import { failureAt, progressOf } from "./cells.js";
import { Button, JobButton } from "./controls.js";
import { useJob } from "./job.js";
import { loadFiles } from "./loading.js";
import { Notices } from "./notices.js";
import { QuestionsForm } from "./questions.js";
import { readingSummary } from "./reading.js";
import { downloadFile, moveLabels, saveSettings, setTeachingUse } from "./requests.js";
import { Review } from "./review.js";
import { useStored } from "./stored.js";
import { Teaching } from "./teaching.js";

export function Workbench({ id, onLeave, ...rest }) {
  const stored = useStored(id, onLeave);
  if (!stored.table) return html`<div class="opening"><${Progress} activity="Opening" /></div>`;
  return html`<${Opened} stored=${stored} onLeave=${onLeave} ...${rest} />`;
}

function Opened({ stored, config, errand, problem, ...handlers }) {
  const { onFile, onOtherTable, onReread, onProblemSeen, onLeave } = handlers;
  const { job, ended, live, run, stop } = useJob(stored);
  const table = useMemo(() => ({ ...stored.table, ...live }), [stored.table, live]);
  const bringsQuestions = errand?.questions || errand?.taught;
  // While the form is open this is an object, with any forms that were `loaded` from a file.
  const [editing, setEditing] = useState(!table.questions.length && !bringsQuestions && {});
  const stage = useRef();
  const busy = Boolean(job || table.job);
  const focusOn = (selector) => stage.current?.querySelector(selector)?.focus();

  function forgetMessages() {
    onProblemSeen();
    stored.forgetMessages();
  }

  async function attempt(request) {
    const refusal = await stored.change(request);
    if (refusal) stored.setProblem(refusal);
  }

  function change(request) {
    forgetMessages();
    return attempt(request);
  }

  function start(kind) {
    forgetMessages();
    return run(kind);
  }

  /** Answers under a new teaching. A server may charge, so it is asked only at the user's word. */
  async function answerAsTaught() {
    const now = await stored.settled();
    if (now.local ? canAnswer(now) : progressOf(now).outdated) {
      run("answering", { onlyFree: !now.local });
    }
  }

  async function teach() {
    if (await start("teaching")) answerAsTaught();
  }

  async function setUse(question, inUse) {
    await change((current) => setTeachingUse(current, { question, in_use: inUse }));
    if (inUse) answerAsTaught();
  }

  useEffect(() => {
    if (!errand) return;
    stored.forgetMessages();
    stored.addNotices(errand.notices ?? []);
    if (bringsQuestions && !table.questions.length) setEditing(false);
    loadFiles(errand, attempt, { onForms: (loaded) => setEditing({ loaded }), onOtherTable });
    if (errand.answer && table.model === "embed" && canAnswer(table) && !busy) run("answering");
    if (!editing) focusOn("[role=grid]");
  }, [errand]);

  function openForm() {
    forgetMessages();
    setEditing({});
  }

  async function closeForm(changed) {
    setEditing(false);
    focusOn(changed && canAnswer(await stored.settled()) ? ".job" : ".edit");
  }

  const settle = (settings) => change((current) => saveSettings(current, settings));
  const failure = ended?.kind === "answering" && ended.error;
  const summary = readingSummary(table.reading);
  const models = [{ name: "embed" }, ...config.models];
  return html`
    <div class="workbench">
      <div class="stage" ref=${stage}>
        <div class="toolbar table-bar">
          <${Button} class="quiet" onClick=${() => onLeave()}>‹ Tables<//>
          <div class="table-title">
            <h2>${table.name}</h2>
            ${
              summary &&
              html`<${Button} class="aside" title="Change how the file is read" off=${busy} onClick=${() => onReread(table)}>
                ${summary}
              <//>`
            }
          </div>
          <div class="toolbar last">
            <${Button} class="edit" off=${busy} onClick=${openForm}>Questions<//>
            <fieldset disabled=${busy}>
              <${ModelSelect}
                models=${models}
                value=${table.model}
                onChange=${(model) => settle({ model })}
              />
            </fieldset>
            <${JobButton}
              running=${job?.kind === "answering"}
              off=${busy || !canAnswer(table)}
              primary=${canAnswer(table)}
              onStart=${() => start("answering")}
              onStop=${stop}
            >
              Answer
            <//>
          </div>
        </div>
        <${Review} table=${table} ended=${ended} onLabel=${stored.label}>
          <${Status} table=${table} job=${job} ended=${ended} />
          ${(job ?? ended)?.notes?.map((note) => html`<p class="aside verdict">${note}</p>`)}
          <${Notices}
            table=${table}
            config=${config}
            news=${stored.notices}
            onMove=${(move) => change((current) => moveLabels(current, move))}
          />
          <${Problem} text=${problem || stored.problem || failure} />
        <//>
      </div>
      <${Teaching}
        table=${table}
        job=${job?.kind === "teaching" && job}
        cutShort=${ended?.kind === "teaching" && !ended.spent && ended}
        busy=${busy}
        onTeach=${teach}
        onStop=${stop}
        onAccuracy=${(accuracy) => settle({ accuracy })}
        onDownload=${(kind) => stored.change((current) => downloadFile(current, kind))}
        onUse=${setUse}
        onFile=${onFile}
      />
      ${
        editing &&
        html`<${QuestionsForm}
          table=${table}
          loaded=${editing.loaded}
          change=${stored.change}
          onReread=${summary && (() => onReread(table))}
          onClose=${closeForm}
        />`
      }
    </div>
  `;
}

function canAnswer(table) {
  const { askable, answered, outdated } = progressOf(table);
  return answered - outdated < askable && table.questions.some(({ answerable }) => answerable);
}

function Status({ table, job, ended }) {
  const { askable, answered, outdated } = progressOf(table);
  const tally = (rows) => `${count(rows)} of ${counted(askable, "row")}`;
  if (job?.kind === "answering") {
    const done = answered - outdated;
    const rows = { activity: `Answered ${tally(done)}`, share: done / askable };
    return html`<${Progress} ...${job.loaded ? rows : job} />`;
  }
  const spent = ended?.kind === "answering" && ended.spent;
  const failed = table.rows.filter((_, row) => failureAt(table, row)).length;
  const asTaught = table.taught && outdated < answered;
  const learned = table.answers.filter((cells) => cells?.some((cell) => cell?.learned)).length;
  const facts = [
    !job && table.job && `Another tab is ${table.job} this table`,
    ended?.kind === "answering" && !spent && answered - outdated < askable && "Stopped",
    `${tally(answered)} answered by ${table.model}${asTaught ? ", as taught" : ""}`,
    learned > 0 && `${count(learned)} of them by a classifier that learned from this table`,
    outdated > 0 && `${count(outdated)} from before this teaching, until you press Answer`,
    failed > 0 && `${counted(failed, "row")} could not be asked`,
    spent && duration(spent.seconds),
    spent && spent.cost_usd > 0 && !table.local && `${dollars(spent.cost_usd)} modelled`,
  ];
  const line = table.questions.length
    ? facts.filter(Boolean).join(" · ")
    : `${counted(table.rows.length, "row")}. Press Questions to say what to ask of each.`;
  return html`<p class="aside tally" role="status">${line}</p>`;
}
