"""The file formats of tables.

Each format is a module with a `read` function and a `TableWriter` class, as
`interface.FormatModule` describes. To add one, write that module and list it in `registry.FORMATS`.
"""
