"""What depends on a clue having eight neighbours refuses other sizes."""

import numpy as np
import pytest

from satmines.model.neighbourhood import MAX_CLUE, neighbour_bits


def test_each_neighbour_has_its_own_bit():
    assert neighbour_bits(np.eye(MAX_CLUE, dtype=bool)).tolist() == [1, 2, 4, 8, 16, 32, 64, 128]


@pytest.mark.parametrize("slots", [4, 16])
def test_a_row_that_is_no_neighbourhood_has_no_bit_mask(slots):
    with pytest.raises(ValueError, match=f"not {slots}"):
        neighbour_bits(np.ones((2, slots), bool))
