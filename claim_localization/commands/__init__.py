"""One module for each subcommand, with `add_arguments(parser)` and `run(args)`; its docstring is the help.

Every module here is imported to build `--help`, so each imports anything slow inside `run`.
"""
