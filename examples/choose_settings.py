"""Turns a wish into a reading app's settings. A model may be named: embed, local:xlarge, jev."""

import sys

from decidedly import choose

MENU = {
    "fields": {
        "wordsPerMinute": [120, 240, 480],
        "sound": {
            "question": "Which sound should play?",
            "values": {"none": "silence", "rain": "falling rain", "drums": "driving drums"},
        },
        "visuals": ["off", "on"],
        "visualStyle": ["none", "subtle", "vivid"],
    },
    "constraints": [{"if": {"visuals": "off"}, "then": {"visualStyle": "none"}}],
}

model = sys.argv[1] if len(sys.argv) > 1 else None
selection = choose("A slow read on a rainy night, no animation.", MENU, model=model, cache=False)
for field, chosen in selection.fields.items():
    print(f"{field}: {chosen.value} ({chosen.probability:.0%}); runner-up {chosen.runner_up}")
