"""`diffuse` fills a sentence of blanks in any order, after the recipe of zie1ony/jev-talks.

It scouts once, for a pool of words that could appear anywhere in the reply. Each try then starts
from a canvas of blanks, and repeats these steps:

1. Propose: ask which word of the pool belongs in each blank, whether each placed word is wrong,
   and whether the reply is already complete.
2. Verify: ask a Noul about each blank's best few options. Its probability is that option's fit.
3. Make the first of these moves that applies: blank a doubted word again; add a blank to a canvas
   that is full but not complete; finish; or place the best option, and any sure ones apart from it.

The best graded try wins. `recipe` has these steps, `questions` has the requests that they send, and
`canvas` has the sentence that they work on.
"""
