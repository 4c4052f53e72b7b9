"""Ways to find the solutions of a board or a system."""

# The module of each engine, which is imported when it is used. It has a function
# `solutions(problem, search, budget, limit)` that yields each solution once. The limit is a hint.
ENGINES = {
    "auto": "satmines.engines.auto.engine",
    "sat": "satmines.engines.sat",
    "sweep": "satmines.engines.sweep",
}

# What the `sat` engine's clause after each model is over: all the cells, the mines, or the mines
# among the cells that touch a clue.
BLOCKINGS = ("all", "mines", "frontier")
PROOF_FORMATS = ("drat", "veripb")  # the `sat` engine writes the first, and `auto` the second
