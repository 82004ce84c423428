"""An application that calls Jev through the official SDK, and knows nothing of decidedly."""

from typesafe_sdk import TypeSafeClient, TypeSafeError

QUESTIONS = {
    "team": {
        "type": "choice",
        "instructions": "Which team should handle this ticket?",
        "criteria": {"billing": None, "delivery": None},
    }
}


def route(ticket: str, timeout_s: float = 10) -> str:
    """The team for a ticket, or "person" if the model is unsure or cannot be reached."""
    try:
        with TypeSafeClient(timeout=timeout_s) as client:
            team = client.system_one(state=ticket, questions=QUESTIONS).choices["team"]
    except TypeSafeError:
        return "person"
    return team.choice if team.probabilities[team.choice] >= 0.6 else "person"
