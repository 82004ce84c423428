"""Fill a form from a request, with no generative model: python examples/fill_form.py [MODEL]"""

import sys

import decidedly

request = "Book a flight from Zürich to New York on 3 May"
form = {"origin": None, "destination": None, "date": None, "airline": "the company that flies"}

picks = decidedly.pick(request, form, model=sys.argv[1] if len(sys.argv) > 1 else None)
for field, picked in picks.fields.items():
    if picked.text is None:
        print(f"{field}: ask the user")
    elif picked.probability < 0.5:
        print(f"{field}: {picked.text} (confirm this one)")
    else:
        print(f"{field}: {picked.text}")
