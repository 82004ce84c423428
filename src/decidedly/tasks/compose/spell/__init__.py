"""`spell` writes one character at a time, after the recipe of kesku/jev-freeform.

It has no dictionary and no tokenizer. Greedy mode takes the likeliest character at every step. The
default mode is a beam search, which repeats these steps:

1. Expand: ask for the next character after each hypothesis in the beam, and keep the likeliest few.
2. Judge: ask which of the longer hypotheses can become the best reply, with an option to reject
   them all. If the likeliest one has ended, also ask whether it is complete, and finish if it is.
3. The best become the next beam, and the others go to an archive. If none is left, backtrack to
   the best of the archive.

Both modes refuse to stall, which is to repeat a character, a word or a block again and again, or
to say the same three words twice.
`recipe` has these steps, and `questions` has the requests that they send.
"""
