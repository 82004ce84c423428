"""What `teach` makes of the first labels of a task's train.csv, on all of its test.csv.

python benchmarks/teach.py accuracy TASK MODEL LABELS[,LABELS...] [JUDGE_CELLS]
python benchmarks/teach.py strangers [LABELS]    # clinc151's other topics, taught on banking77
python benchmarks/teach.py copies                # 385 labels of banking77, each given twice
python benchmarks/teach.py promise [DRAWS]       # copies, skew and wrong labels, on banking77
python benchmarks/teach.py suggest               # against random rows, on banking77
python benchmarks/teach.py speed [MODEL] [ROWS]  # against sentence-transformers and scikit-learn
python benchmarks/teach.py setfit                # SetFit on 385 labels of banking77
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

from harness import DATA, peer_command
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import decidedly
from decidedly.cli.main import main
from decidedly.evals.statistics import Share
from decidedly.teaching.runs import JUDGE_CELLS
from decidedly.teaching.use import accuracy_target, read_taught

TASKS = DATA / "tasks"
BANKING = TASKS / "banking77"
# These intents of clinc151 are about banking or cards, so their texts are no strangers to it.
CLINC_BANKING = {
    *("account_blocked", "application_status", "apr", "balance", "bill_balance", "bill_due"),
    *("card_declined", "credit_limit", "credit_limit_change", "credit_score", "damaged_card"),
    *("direct_deposit", "exchange_rate", "expiration_date", "freeze_account", "interest_rate"),
    *("improve_credit_score", "international_fees", "min_payment", "new_card", "order_checks"),
    *("pay_bill", "pin_change", "redeem_rewards", "replacement_card_duration", "report_fraud"),
    *("report_lost_card", "rewards_balance", "routing", "spending_history", "transactions"),
    "transfer",
}
PEER = Path(__file__).with_name("teach_peers.py")


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def saved(rows, path):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return str(path)


def marked(task, labels, model, folder, judge_cells=JUDGE_CELLS, **asking):
    """The teaching, and each test cell's label, answer and mark."""
    questions, taught = task / "questions.json", folder / "taught.json"
    started = time.process_time()
    teaching = decidedly.teach(
        labels, questions, output=taught, model=model, judge_cells=judge_cells
    )
    print(f"Taught in {time.process_time() - started:.0f} s of CPU time.", file=sys.stderr)
    rows = decidedly.ask_many(rows_of(task / "test.csv"), questions, taught=taught, **asking)
    return teaching, [
        (row[name], row[f"{name}_answer"], row.get(f"{name}_sure") == "yes")
        for row in rows
        for name in teaching.questions
    ]


def right(cells):
    return Share.of(label == answer for label, answer, _ in cells)


def accuracy(folder, task, model, counts, judge_cells=JUDGE_CELLS):
    train = rows_of(TASKS / task / "train.csv")
    for count in map(int, counts.split(",")):
        teaching, cells = marked(
            TASKS / task, train[:count], model, folder, int(judge_cells), accuracy=0.95
        )
        line = f"{task}, {count} labels, {model}: {right(cells).percent()}"
        if {label for label, _, _ in cells} == {"yes", "no"}:
            yeses = [(label == "yes") + (answer == "yes") for label, answer, _ in cells]
            line += f", F1 {2 * yeses.count(2) / sum(yeses):.3f}"
        sure = [cell for cell in cells if cell[2]]
        print(f"{line}; {len(sure) / len(cells):.1%} sure, and of those {right(sure).percent()}")
        print(teaching)
        test = rows_of(TASKS / task / "test.csv")
        for name in teaching.questions:
            print(
                f"{name}, by TF-IDF on the test rows: {tfidf(train[:count], test, name).percent()}"
            )


def tfidf(train, test, name):
    """Return the accuracy of scikit-learn's usual classifier of texts."""
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression(C=20))
    pipeline.fit([row["text"] for row in train], [row[name] for row in train])
    predicted = pipeline.predict([row["text"] for row in test])
    return Share.of(row[name] == answer for row, answer in zip(test, predicted, strict=True))


def strangers(folder, count="770"):
    """Print how many texts are sure, and how many would be if probability alone decided."""
    path = folder / "taught.json"
    labels = rows_of(BANKING / "train.csv")[: int(count)]
    decidedly.teach(labels, BANKING / "questions.json", output=path, model="embed")
    taught = read_taught(path)
    least = accuracy_target(taught, 0.95, None).least("intent", taught.questions["intent"])
    clinc = rows_of(TASKS / "clinc151" / "train.csv") + rows_of(TASKS / "clinc151" / "test.csv")
    others = [row for row in clinc if row["intent"] not in CLINC_BANKING]
    for name, rows in (("banking77", rows_of(BANKING / "test.csv")), ("clinc151", others)):
        texts = [row["text"] for row in rows]
        answers = decidedly.ask_many(texts, taught.questions, taught=path, accuracy=0.95)
        sure = fmean(row["intent_sure"] == "yes" for row in answers)
        probable = fmean(row["intent_probability"] >= least for row in answers)
        print(f"{name}, {len(rows):,} texts: {sure:.1%} sure, {probable:.1%} by probability alone")


def copies(folder):
    labels = rows_of(BANKING / "train.csv")[:385]
    labels += [{**row, "text": f"{row['text']} Thanks."} for row in labels]
    teaching, cells = marked(BANKING, labels, "embed", folder, accuracy=0.95)
    sure = [cell for cell in cells if cell[2]]
    print(f"{teaching}\nNear copies: {teaching.questions['intent'].near_copies}")
    print(f"Test rows: {right(cells).percent()}; {len(sure)} sure, {right(sure).percent()} right")


def promise(folder, draws="40", level=0.9):
    """Count the draws in which sure answers to other rows, as noisy as the labels, fall short."""
    path, short, promised = folder / "taught.json", 0, 0
    rows = rows_of(BANKING / "train.csv") + rows_of(BANKING / "test.csv")
    for seed in range(int(draws)):
        dice = random.Random(seed)
        intents = dice.sample(sorted({row["intent"] for row in rows}), 20)
        noise, kept = dice.uniform(0, 0.08), {intent: dice.uniform(0.3, 1) for intent in intents}
        table = [
            {**row, "intent": dice.choice(intents)} if dice.random() < noise else row
            for row in rows
            if dice.random() < kept.get(row["intent"], 0)
        ]
        dice.shuffle(table)
        labels, rest = table[:220], table[220:]
        labels += [
            {**row, "text": f"{row['text']} Thanks."} for row in labels[: dice.randrange(220)]
        ]
        question = {"intent": {"type": "choice", "instructions": "Intent?", "criteria": intents}}
        decidedly.teach(labels, question, output=path, model="embed")
        answers = decidedly.ask_many(rest, question, taught=path, accuracy=level)
        sure = [
            row["intent"] == row["intent_answer"] for row in answers if row["intent_sure"] == "yes"
        ]
        promised += bool(sure)
        short += bool(sure) and fmean(sure) < level
    print(f"Of {draws} draws, {promised} promised {level:.0%}, and {short} fell short.")


def suggest(folder, start=100, step=100, rounds=3, seeds=3):
    scores = {way: [[] for _ in range(rounds)] for way in ("random", "suggested")}
    for seed in range(seeds):
        pool = rows_of(BANKING / "train.csv")
        random.Random(seed).shuffle(pool)
        labels = [{**row, "decidedly_drawn": "random"} for row in pool[:start]]
        unlabelled = saved(pool, folder / "pool.csv")
        for number in range(rounds):
            command = [
                "teach",
                "--questions",
                str(BANKING / "questions.json"),
                "--input",
                unlabelled,
            ]
            command += ["--cases", saved(labels, folder / "cases.csv"), "--suggest", str(step)]
            assert main([*command, "--output", str(folder / "next.csv")]) == 0
            labels += rows_of(folder / "next.csv")
            for way, rows in (("random", pool[: len(labels)]), ("suggested", labels)):
                scores[way][number].append(right(marked(BANKING, rows, "embed", folder)[1]).rate)
    for way, by_round in scores.items():
        for number, rates in enumerate(by_round, 1):
            spread = f"{min(rates):.1%} to {max(rates):.1%}"
            print(f"{start + number * step} labels, {way}: {fmean(rates):.1%} ({spread})")


def measured(command):
    """A process's seconds, its peak megabytes and what it printed."""
    started = time.perf_counter()
    run = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    printed = run.stdout.read()
    _, status, usage = os.wait4(run.pid, 0)
    assert status == 0, command
    return time.perf_counter() - started, usage.ru_maxrss / 1024, printed


def speed(folder, model="embed", many="2310"):
    """The peer uses whichever encoders `teach` chose. A run over one row gives our start-up."""
    train, ours = rows_of(BANKING / "train.csv"), [sys.executable, "-m", "decidedly"]
    taught, output = str(folder / "taught.json"), str(folder / "out.csv")
    teaching = ["--questions", BANKING / "questions.json", "--model", model, "--judge-cells", "1"]
    teaching += ["--cases", saved(train[:770], folder / "cases.csv"), "--output", taught, "--json"]
    evidence = json.loads(measured([*ours, "teach", *teaching])[2])["questions"]["intent"][
        "evidence"
    ]
    rows = train[-int(many) :]
    table = saved(rows, folder / "in.csv")

    def report(name, start_up, seconds, megabytes):
        assert len(rows_of(output)) == len(rows)
        Path(output).unlink()
        print(
            f"{name}: {len(rows) / (start_up + seconds):.0f} rows a second; "
            f"{len(rows) / seconds:.0f} after a start-up of {start_up:.1f} s; {megabytes:.0f} MB"
        )

    print(f"{len(rows):,} rows, by {' + '.join(evidence)}")
    asking = [*ours, "ask", "--taught", taught, "--output", output, "--input"]
    start_up, _, _ = measured([*asking, saved(rows[:1], folder / "one.csv")])
    seconds, megabytes, _ = measured([*asking, table])
    report("decidedly", start_up, seconds - start_up, megabytes)
    # One label of each intent gives the peer a head of the same size, in less time.
    few = saved(train[:77], folder / "few.csv")
    peer = [peer_command("python"), PEER, "answer", few, table, output, *evidence]
    _, megabytes, printed = measured(peer)
    report("sentence-transformers", *json.loads(printed), megabytes)


def setfit(folder):
    labels = saved(rows_of(BANKING / "train.csv")[:385], folder / "cases.csv")
    command = [peer_command("python"), PEER, "setfit", labels, BANKING / "test.csv"]
    peer = json.loads(subprocess.check_output(command, cwd=folder).splitlines()[-1])
    print(
        f"SetFit: {Share(*peer['share']).percent()}, trained in {peer['cpu_s']:.0f} s of CPU time"
    )


if __name__ == "__main__":
    jobs = {
        job.__name__: job for job in (accuracy, strangers, copies, promise, suggest, speed, setfit)
    }
    if len(sys.argv) < 2 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        jobs[sys.argv[1]](Path(scratch), *sys.argv[2:])
