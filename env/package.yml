# What builds the conda package, and the shells in which its completions are tested.
name: wharf-package
channels: [conda-forge, nodefaults]
dependencies:
  - rattler-build
  - patchelf
  - zsh
  - fish
