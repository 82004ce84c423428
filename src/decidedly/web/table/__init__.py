"""The server's side of the Table view, where a table is answered, labelled and taught.

`storage` keeps each table in a folder, with a `document` of its settings and labels. A `snapshot`
reads both, and everything else works from one: the stored `answers`, `changes` to the document, the
long `jobs`, the `view` that the page is sent, the `downloads`, and the `imports` that bring work
back. The `routes` reach tables through `service`.
"""
