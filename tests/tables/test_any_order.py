"""Any order of runs, stops, kills, edits and changes of model ends in the right table.

A kill is a real one: the run is a forked process, and gets SIGKILL while its server holds a call.
"""

import multiprocessing
import os
import signal
import sys
import threading
from contextlib import ExitStack, chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from loopback import Loopback, system_one
from tickets import written

QUESTIONS = ["Is it late?", "Is it lost?"]
TEXTS = st.lists(st.integers(0, 11).map("row {}".format), min_size=1, max_size=8)

# Each run is forked from a fresh process that has our code loaded, which takes milliseconds.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["decidedly.cli.main", "decidedly.models.systemone", __name__])


def run_command(folder, arguments):
    from decidedly.cli.main import main

    os.chdir(folder)
    os.environ["DECIDEDLY_DATA"] = str(Path(folder, "data"))
    sys.exit(main(arguments))


def probability_of_yes(server, question, text):
    """Each server gives each question about each text an answer of its own."""
    return round(0.51 + 0.2 * server + 0.1 * QUESTIONS.index(question) + int(text[4:]) / 1000, 3)


class TableRuns(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.folder = self.stack.enter_context(TemporaryDirectory())
        self.stack.enter_context(chdir(self.folder))
        self.servers = [self.stack.enter_context(Loopback(self.reply)) for _ in range(2)]
        self.server, self.question = 0, QUESTIONS[0]
        self.texts = self.correction = self.process = self.calls_left = self.ending = None
        self.finished, self.asked_twice = set(), []

    def reply(self, call):
        if self.calls_left == 0:
            os.kill(self.process.pid, self.ending)
            self.process_has_ended.wait(60)
            return 400, {}
        if self.calls_left is not None:
            self.calls_left -= 1
        [question] = call.body["questions"].values()
        server = [call in server.calls for server in self.servers].index(True)
        work = (server, question["instructions"], call.body["state"])
        if work in self.finished:
            self.asked_twice.append(work)
        self.finished.add(work)
        return system_one(call.body, lambda question: probability_of_yes(*work))

    def run(self, *flags):
        before = written() if Path("out.csv").exists() else []
        arguments = ["ask", "--yes-no", f"so={self.question}", *self.servers[self.server].flags]
        arguments += ["--input", "in.csv", "--output", "out.csv", "--concurrency", "1", *flags]
        self.process = PROCESSES.Process(target=run_command, args=[self.folder, arguments])
        self.process_has_ended = threading.Event()
        self.process.start()
        self.process.join(60)
        self.process_has_ended.set()
        status = self.process.exitcode
        if self.correction and "--overwrite" not in flags:
            assert status == 2
        elif status == 0:
            self.correction = None
            self.check_every_row_is_right()
        else:
            assert status in (3, 130, -signal.SIGKILL)
            assert not before or len(written()) >= len(before)
        return status

    def check_every_row_is_right(self):
        assert [(row["text"], float(row["so_probability"])) for row in written()] == [
            (text, probability_of_yes(self.server, self.question, text)) for text in self.texts
        ]

    @initialize(texts=TEXTS)
    def write_input(self, texts):
        self.texts = texts
        Path("in.csv").write_text("\n".join(["text", *texts]))

    @rule(texts=TEXTS)
    def edit_input(self, texts):
        self.write_input(texts)

    @precondition(lambda self: Path("out.csv").exists())
    @rule()
    def correct_output(self):
        self.correction = Path("out.csv").read_text().replace(",yes,", ",no,", 1)
        Path("out.csv").write_text(self.correction)

    @rule()
    def change_model(self):
        self.server = 1 - self.server

    @rule(question=st.sampled_from(QUESTIONS))
    def change_question(self, question):
        self.question = question

    @rule(flags=st.sampled_from([(), ("--overwrite",)]))
    def run_to_the_end(self, flags):
        assert self.run(*flags) in (0, 2)

    @rule(requests=st.integers(0, 4))
    def run_out_of_budget(self, requests):
        self.run("--max-requests", str(requests))

    @rule(calls=st.integers(0, 4), ending=st.sampled_from([signal.SIGKILL, signal.SIGINT]))
    def run_and_be_signalled(self, calls, ending):
        self.calls_left, self.ending = calls, ending
        self.run()
        self.calls_left = None

    @invariant()
    def nothing_finished_is_asked_again(self):
        assert not self.asked_twice

    @invariant()
    def a_correction_stays(self):
        assert self.correction is None or Path("out.csv").read_text() == self.correction

    def teardown(self):
        with self.stack:
            if self.texts and not sys.exception():
                assert self.run("--overwrite") == 0
                self.nothing_finished_is_asked_again()


TestTableRuns = TableRuns.TestCase
# Every step starts a process, so shrinking a failure would take minutes.
TestTableRuns.settings = settings(max_examples=8, stateful_step_count=12, phases=[Phase.generate])
