# The linters, pinned so that every machine formats alike.
name: cudavision-lint
channels:
  - conda-forge
dependencies:
  - clang-tools=22.1.0
  - clang=22.1.0
  - ruff
  - mypy
