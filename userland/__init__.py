"""A user's code and all that it depends on, as the export, the store and the workers see it.

`origins` says whose code a module is, `mentions` what a piece of code refers to, and
`snapshot` follows both from a live object. None of this is exported. It is a package of its own
because many notebooks have an `agent.py`, which hides ours, and the arena must work there too.
"""
