c_compiler_version:
  - "16"
cxx_compiler_version:
  - "16"
