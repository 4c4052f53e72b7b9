from satmines.compiler.formula import compile_problem as compile_board  # noqa: F401
