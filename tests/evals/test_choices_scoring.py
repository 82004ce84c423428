from xml.etree import ElementTree

import pytest
from exams import CASES, exam, numbered_cases, saved, score
from hypothesis import given
from hypothesis import strategies as st
from paths import SAMPLES

from decidedly.evals.statistics import Share


def row(id_, size="small", sound="rain", **rest):
    return {"id": id_, "decision": {"size": size, "sound": sound}, **rest}


PERFECT = [row("up", "large"), row("down"), row("wet")]


@pytest.fixture
def scored(cli):
    def run(rows, *flags, cases=CASES):
        return cli(*exam(cases), "--input", saved("run.json", rows), "--json", *flags)

    return run


@pytest.mark.parametrize(
    ("record", "cases", "options", "explicit", "contrast", "distinct"),
    [
        ("production-baseline", "cases", "options", (7, 8), (0, 1), "4 2 1 2 3 3"),
        ("production-broad-baseline", "cases", "options-candidate", (47, 49), (19, 19),
         "4 24 3 4 6 5"),
        ("production-phase-baseline", "phase-cases", "phase-options", (8, 12), (1, 2), "3 4 2 3 2"),
        ("production-look", "look-cases", "look-options", (14, 14), (4, 4), "4 3 5 3 3 2 3 2"),
        ("local-hf", "cases", "options-candidate", (23, 26), (7, 8), "5 4 4 3 4 4"),
        ("local-hf-merged", "cases", "options-candidate", (23, 26), (7, 8), "5 7 4 3 4 4"),
    ],
)  # fmt: skip
def test_published_runs_score_as_published(
    cli, shared, record, cases, options, explicit, contrast, distinct
):
    files = {"--input": f"{record}-2026-09-26", "--cases": cases, "--options": options}
    flags = [
        word
        for flag, name in files.items()
        for word in (flag, shared(f"rise/jev-eval-{name}.json"))
    ]
    result = cli("eval", "choices", *flags, "--only-recorded", "--json").json
    assert (score(result["explicit"]), score(result["contrast"])) == (explicit, contrast)
    assert " ".join(map(str, result["distinct"].values())) == distinct
    assert (result["invalid"], result["usage"]["unreported"]) == (0, result["cases"])


@pytest.mark.parametrize(
    "bad",
    [
        {"id": "up", "error": "timeout"},
        {"id": "up", "decision": None},
        {"id": "up", "decision": {"size": "large"}},
        {"id": "up", "decision": {"size": "large", "sound": "rain", "more": "x"}},
        row("up", "large", "polka"),
        row("up", "large", ["rain"]),
        row("another case", "large"),
    ],
)
def test_an_invalid_decision_loses_its_points_and_its_pair(scored, bad):
    result = scored([bad, *PERFECT[1:]]).json
    assert (result["invalid"], result["wrong"]) == (1, 0)
    assert (score(result["explicit"]), score(result["contrast"])) == ((3, 4), (0, 1))
    assert [miss["id"] for miss in result["misses"]] == ["up"]


@pytest.mark.parametrize(("offered", "invalid"), [("100", 1), (100, 0)])
def test_a_number_is_valid_only_where_the_menu_offers_a_number(cli, offered, invalid):
    command = exam([{"id": 1, "intent": "slow", "expect": {"pace": [100]}}], {"pace": [offered]})
    record = saved("run.json", [{"id": 1, "decision": {"pace": 100}}])
    assert cli(*command, "--input", record, "--json").json["invalid"] == invalid


def test_a_pair_needs_to_differ_but_not_to_be_right(scored):
    result = scored([row("up", "small"), row("down", "large")], "--only-recorded").json
    assert (score(result["explicit"]), score(result["contrast"])) == ((0, 2), (1, 1))


def test_a_pair_with_no_opposite_field_fails(scored):
    cases = [CASES[0], CASES[1] | {"expect": {"size": ["small", "large"]}}]
    assert score(scored(PERFECT, cases=cases).json["contrast"]) == (0, 1)


def test_usage_is_summed_only_where_both_counts_are_integers(scored):
    rows = [
        row("up", usage={"prompt_tokens": 10, "completion_tokens": 2}),
        row("down", usage={"prompt_tokens": 10, "completion_tokens": "2"}),
    ]
    assert scored(rows).json["usage"] == {
        "prompt_tokens": 10,
        "completion_tokens": 2,
        "unreported": 2,
    }


def test_repeats_are_paired_by_index_and_give_each_case_a_lower_bound(scored):
    rows = [row("up", size) for size in ["large", "small"] * 5] + [row("down")] * 10
    result = scored(rows, "--only-recorded").json
    assert score(result["contrast"]) == (5, 10)
    bounds = {id_: round(share["interval"][0], 4) for id_, share in result["stability"].items()}
    assert bounds == {"up": 0.2366, "down": 0.7225}


@given(st.integers(0, 500), st.integers(1, 500))
def test_the_interval_agrees_with_scipy(passed, failed):
    from scipy.stats import binomtest

    expected = binomtest(passed, passed + failed).proportion_ci(method="wilson")
    assert Share(passed, passed + failed).interval == pytest.approx(expected, abs=1e-4)


def test_slips_are_warned_of_and_still_scored(scored):
    cases = [*CASES[:2], CASES[2] | {"group": "alone", "expect": {"sound": ["polka"], "x": ["y"]}}]
    outcome = scored(PERFECT, cases=cases)
    assert outcome.status == 0
    assert all(name in outcome.err for name in ("'polka'", "'x'", "'alone'"))
    assert score(outcome.json["explicit"]) == (2, 4)


@pytest.mark.parametrize(
    ("gate", "status"),
    [
        ("--min-explicit=3", 0),
        ("--min-explicit=4", 1),
        ("--min-explicit=75%", 0),
        ("--min-explicit=0.76", 1),
        ("--min-contrast=1", 0),
        ("--baseline=run.json", 0),
        ("--baseline=perfect.json", 1),
        ("--min-explicit=most", 2),
    ],
)
def test_gates(scored, gate, status):
    saved("perfect.json", PERFECT)
    assert scored([*PERFECT[:2], row("wet", sound="jazz")], gate).status == status


def test_junit_lists_misses_and_gates(scored):
    cases = [CASES[0] | {"id": "<up>\x1b"}, CASES[1]]
    scored(PERFECT, "--junit", "out.xml", "--min-explicit", "100%", cases=cases)
    tests = ElementTree.parse("out.xml").iter("testcase")
    failed = {test.get("name"): test.find("failure") is not None for test in tests}
    assert failed == {"<up>\ufffd": True, "down": False, "--min-explicit": True}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "not valid JSON"),
        ('{"rows": "cut of', "Unterminated string starting at column 10"),
        ("{}", "not a record"),
        ("7", "not a record"),
        ({"rows": [{"decision": {}}]}, "row 1"),
        ({"rows": [row("unknown")]}, "no row for any"),
        ({"format": "decidedly-record", "version": 2}, "version 2"),
        ((SAMPLES / "record-wic-v1.json").read_text(), "eval wic"),
    ],
)
def test_a_bad_record_gets_one_line(scored, content, words):
    assert scored(content, "--only-recorded").refuses("run.json", words)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["up", "large", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                ["rows", "id", "decision", "size", "usage", "error", "actual", "sample"]
            ),
            inner,
        )
    ),
)


@given(JSON)
def test_any_json_is_scored_or_refused(scored, content):
    outcome = scored(content)
    assert outcome.status == 0 or outcome.refuses("run.json")


def compared(cli, before, after, count):
    files = exam(numbered_cases(count))[2:]
    records = [
        saved(name, [row(f"c{n}", "large" if ok == "+" else "small") for n, ok in enumerate(marks)])
        for name, marks in (("a.json", before), ("b.json", after))
    ]
    [comparison] = cli("compare", *records, *files, "--json").json["comparisons"]
    return comparison, cli("compare", *records, *files).out


def test_compare_uses_shared_cases_and_calls_a_small_difference_noise(cli):
    result, text = compared(cli, "--++", "++-+--", 8)
    assert (result["shared"], result["fixed"], result["broke"]) == (4, ["c0", "c1"], ["c2"])
    assert (result["p_value"], result["verdict"]) == (1, "noise")
    assert "within noise" in text


def test_compare_gives_the_exact_test(cli):
    result, text = compared(cli, "-" * 9 + "+", "+" * 9 + "-", 10)
    assert result["p_value"] == pytest.approx(22 / 1024)
    assert "B is better" in text


def test_compare_refuses_records_with_nothing_in_common(cli):
    records = [SAMPLES / f"record-{suite}-v1.json" for suite in ("choices", "wic")]
    assert cli("compare", *records).refuses("share no case")
