{% set version = "0.3.0" %}

package:
  name: oncoloom
  version: {{ version }}

source:
  # In Bioconda's repository, the url and sha256 of a release's archive take the place of this.
  git_url: ../..

build:
  number: 0
  skip: true  # [not linux]
  ignore_run_exports_from:
    - libboost-devel  # only its headers are used
  run_exports:
    - {{ pin_subpackage("oncoloom", max_pin="x.x") }}

requirements:
  build:
    - {{ compiler("c") }}
    - {{ compiler("cxx") }}
    - {{ stdlib("c") }}
    - cmake >=4.4
    - ninja
    - pkg-config
  host:
    - cli11
    - eigen
    - fast_float
    - fmt
    - htslib
    - isa-l
    - libboost-devel
    - libhwy
    - nlohmann_json
    - spdlog >=1.17
    - zlib

test:
  commands:
{% for tool in ["rinn", "vnn", "cevae", "cae", "loa"] %}
    - oncoloom-{{ tool }} simulate --dir {{ tool }}
{% endfor %}
    - oncoloom-cae select --matrix cae/matrix.tsv -k 10 --runs 1
    - oncoloom-prep --version
    - oncoloom-stats --version
    - oncoloom-sbatch --help

about:
  license: MIT
  license_family: MIT
  license_file: LICENSE
  summary: Interpretable models for cancer genomics, as command-line tools over one C++ library
