"""The local page that `decidedly ui` serves: its routes, and in `static/` what the browser runs."""
