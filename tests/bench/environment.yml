# What the peers need.
name: oncoloom-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - gensim
  - numpy
  - pandas
  - pytorch-cpu
  - scikit-learn
  - scipy
  - threadpoolctl
