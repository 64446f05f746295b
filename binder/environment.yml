# Only what pip can't give us: a torch without CUDA. postBuild installs the rest from
# requirements.txt, where the versions are.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pytorch-cpu<2.13  # MerLin's own upper bound
