"""A model that knows each field's value, and answers pick's questions as their words ask."""

import asyncio

from loopback import system_one
from scripted import Scripted, runner_for


def _oracle(values, state, sure, occurrence):
    """`values` gives a field's text, or its items, or the probability of each of several texts."""

    def wanted(question):
        field = question["instructions"]["field"]
        given = values.get(field) or []
        if isinstance(given, list):
            given = "".join(given[len(state.get("found", {}).get(field) or []) :][:1])
        shares = given if isinstance(given, dict) else {given: 1.0}
        return {" ".join(text.split()): p for text, p in shares.items() if text}

    def noul(question):
        there = " ".join(state["text"].split())
        known = any(text in there or text in ("yes", "no") for text in wanted(question))
        return sure.get(question["instructions"]["field"], 0.9) if known else 0.1

    def weight(question, option):
        if "brackets" in question["instructions"]["question"]:
            return float(option == list(question["criteria"])[occurrence])
        start = (question["criteria"][option] or {}).get("starts")
        if question["instructions"]["kind"] == "opening":
            start = option
        total = 1e-9
        for text, p in wanted(question).items():
            longest = max(
                (name for name in question["criteria"] if text.startswith(name)),
                key=len,
                default="",
            )
            opens = question["instructions"]["kind"] != "opening" or option == longest
            total += p * (text.startswith(start) and opens if start else text == option)
        return total

    return noul, weight


def knowing(values, sure=None, occurrence=0):
    """Return the handler of a loopback server that knows these values."""
    return lambda call: system_one(
        call.body, *_oracle(values, call.body["state"], sure or {}, occurrence)
    )


def filled(job, values, occurrence=0):
    """Run a job on a model that knows these values, with no server. That is quicker."""

    class Knowing(Scripted):
        async def decide(self, request):
            noul, weight = _oracle(values, request.state, {}, occurrence)
            self.rules = {"noul": noul, "weight": weight}
            return await super().decide(request)

    return asyncio.run(runner_for(Knowing()).run(job.task()))[0]
