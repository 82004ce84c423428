"""Makes one report from any records, as HTML, Markdown or CSV. Users' text stays text in each."""
