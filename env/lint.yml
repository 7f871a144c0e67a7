# Formatters, linters and the type checker.
name: wharf-lint
channels: [conda-forge, nodefaults]
dependencies:
  - clang-tools=22
  - clang-22
  - ruff
  - mypy
  - shellcheck
  - go-shfmt
