"""The `auto` engine's answer with a VeriPB proof: that there is no solution, or no other."""


def proved(problem, solutions, search, budget):
    raise NotImplementedError
