"""`say` and `title` write by one Choice a word, with a whole dictionary behind each Choice.

A Choice takes at most 255 options, so the dictionary is cut into pages. A page lists some words,
and offers starts such as "pa…" that lead to further pages. For each word of the reply:

1. Offer the front page, which has the likeliest words, the starts of all others, and the end.
2. While a start is more probable than the best word so far, open its page and offer that.
3. Add the best word that the user's guarantees allow, or end the reply.

One last round grades the reply and asks for its capitals and commas. If the grade is poor, another
try follows, which must go another way at the first one's least probable word.

`say` and `title` are the entry points: each sets up instructions and one of the `front_pages`.
`drafting` runs the tries and has step 3, `lookup` has steps 1 and 2, and `finishing` has the last
round. `questions` words the requests, and `dictionary` makes the pages.
"""
