# Everything needed to build without root. conda-forge has no htslib, so such a build reads neither BCF
# nor the index of a VCF, unless the system or Bioconda supplies it.
name: oncoloom
channels:
  - conda-forge
  - nodefaults
dependencies:
  - ccache
  - cli11
  - cmake
  - cxx-compiler
  - eigen
  - fast_float
  - fmt
  - gmock
  - gtest
  - isa-l
  - libboost-devel
  - libhwy
  - ninja
  - nlohmann_json
  - patchelf
  - pkg-config
  - spdlog>=1.12  # earlier builds carry a fmt of their own
  - zlib
