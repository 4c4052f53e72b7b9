"""Why a problem has no solution, or why a cell is forced: a MUS of its constraints or facts.

A MUS is a minimal unsatisfiable subset. A fact is a clue, a flag or a safe mark. Dropping one
closes its cell, so a MUS fails whatever the rest of the board says, and a lone typo is in it.
"""
