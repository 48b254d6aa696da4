# Everything needed to build without root. conda-forge has no htslib, so such a build reads neither BCF
# nor the index of a VCF, unless the system or Bioconda supplies it.
name: oncoloom
channels:
  - conda-forge
  - nodefaults
dependencies:
  - ccache
  - cli11>=2.7
  - cmake>=4.4
  - eigen>=5.0
  - fast_float>=8.1
  - fmt>=12.1  # the newest that spdlog is built for
  - gtest>=1.18
  - gxx>=16
  - isa-l>=2.32
  - libboost-devel>=1.91
  - libhwy>=1.4
  - ninja
  - nlohmann_json>=3.12
  - patchelf
  - pkg-config
  - spdlog>=1.17
  - zlib
