import json
import random
from collections import Counter

import numpy as np
import pytest
from puzzles.by_hand import LEVELS, check_step, closed_in, easiest_level, game_grade, opened, start
from support import around, cells_of, is_solution, run

from satmines import FLAG, InputError, Layout, LimitError, play


def random_layout(rng):
    rows, cols = rng.choice([(1, 7), (7, 1), (2, 6), (6, 2), (6, 3), *[(5, 5), (7, 7)] * 4])
    click = rng.randrange(rows), rng.randrange(cols)
    mask = np.array([[rng.random() < 0.27 for _ in range(cols)] for _ in range(rows)])
    for r, c in [click, *around(*click)][: rng.choice([1, 9, 9, 9, 9])]:
        if 0 <= r < rows and 0 <= c < cols:
            mask[r, c] = False
    return Layout(mask, click)


def test_the_verdict_and_the_grade():
    rng, grades = random.Random(1), Counter()
    for _ in range(700):
        game = play(layout := random_layout(rng))
        grades[grade := game_grade(layout)] += 1
        assert game.cleared == (grade is not None)
        assert grade is None or game.hardest == (grade or None)
    assert min(grades[grade] for grade in [*LEVELS, "", None]) >= 3


def test_each_step_is_the_easiest_and_a_stuck_game_shows_a_rival():
    rng, levels = random.Random(2), Counter()
    for _ in range(200):
        game = play(layout := random_layout(rng))
        position, mines = start(layout), set(layout.mines)
        for step in game.steps:
            check_step(position, step, len(mines))
            opened(position, mines, step.safe).update(dict.fromkeys(step.mines, FLAG))
            levels[step.level] += 1
        assert cells_of(game.position) == position
        assert game.cleared == (set(closed_in(position)) <= mines) == (game.rival is None)
        if not game.cleared:
            assert easiest_level(position, len(mines)) is None
            assert game.rival != layout and is_solution(game.position, game.rival.mines)
    assert min(levels[level] for level in LEVELS) >= 3


def test_3bv_counts_the_clicks():
    rng = random.Random(3)
    for _ in range(100):
        layout = random_layout(rng)
        position, mines, clicks = dict.fromkeys(start(layout), -1), set(layout.mines), 0
        for cell in sorted(position.keys() - mines, key=lambda c: len(mines & set(around(*c)))):
            clicks += cell in closed_in(position)
            opened(position, mines, [cell])
        assert play(layout).bbbv == clicks


def test_the_click():
    assert play(Layout(["o.*"]), click=(0, 1)).click == (0, 1)
    for click, cause in ((None, "no first click"), ((0, 2), "on a mine"), ((-1, 0), "off the b")):
        with pytest.raises(InputError, match=cause):
            play(Layout(["..*"]), click)


def test_a_timeout_is_a_limit_and_no_verdict():
    with pytest.raises(LimitError):
        play(Layout(["o.*.", "....", "...*", "*..."]), timeout=1e-9).to_json()


def test_the_command():
    cleared = run("play", "--click", "1,1", "--to", "json", stdin="..*.\n....\n....\n")
    found = json.loads(cleared.stdout)
    assert (cleared.returncode, found["cleared"], found["hardest"]) == (0, True, "single")
    assert found["steps"][0].keys() >= {"level", "clues", "safe", "mines"}
    stuck = run("play", "--to", "json", stdin="o..*\n....\n")
    found = json.loads(stuck.stdout)
    assert (stuck.returncode, found["position"]) == (1, ["001.", "001."])
    assert found["layouts"] == [[[0, 3]], [[1, 3]]]
    assert run("play", stdin="o..*\n....\n").stdout.count("[*]") == 2
