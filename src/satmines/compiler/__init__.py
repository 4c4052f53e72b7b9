"""From a problem's rows and a recipe to a formula: reduce, encode, shuffle."""
