"""Composers are the tasks that turn a model's decisions into text.

Each takes a `Brief` and its settings, reports every move as an event, and returns a `Composed`.
`catalogue` lists them by name, and `job` checks a user's input before any model loads.

There are four recipes, and each opens with an outline of its steps:

- `word_by_word/` writes by one Choice a word, for `say` and `title`.
- `talk` writes from left to right, and judges each possible move with a Noul.
- `diffuse/` fills a sentence of blanks in any order.
- `spell/` writes one character at a time.

The other modules are what the recipes share. Words come from `words` (those of a text), `frequency`
(those of a language), and `vocabulary` and `phrases` (the user's lists), and `scouting` narrows
them down. `loops` and `yes_or_no` refuse words that no reply should have, whatever the model says.
`prose` turns bare words into a sentence, `reporting` emits it, and `grading` scores it.

A try is one go at a reply, and a run may make several. Since `try` is a keyword, code and events
call a try's number `attempt`. A share is the probability that an option got in a Choice.
"""
