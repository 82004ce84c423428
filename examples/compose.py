"""Compose a reply and see each word's rivals: python examples/compose.py [MODEL]"""

import sys

import decidedly

model = sys.argv[1] if len(sys.argv) > 1 else None
reply = decidedly.say("What is the capital of France?", model=model, max_words=12)
print(reply.text)
for word in reply.words:
    rivals = ", ".join(f"{rival.text} {rival.probability:.2f}" for rival in word.rivals[:3])
    print(f"  {word.text:<10} {word.probability:.2f}   over {rivals}")
