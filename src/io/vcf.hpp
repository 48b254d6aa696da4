#pragma once

#include "oncoloom/io/genotypes.hpp"

namespace oncoloom::io {

struct VcfContents {
  Names samples;
  std::vector<Variant> variants;
};

/// Writes a VCF or BCF to `bed`, with a row for each ALT allele. Their ids are chrom:pos:ref:alt.
[[nodiscard]] VcfContents convert_vcf(const Source& source, const ScratchFile& bed, Monitor& monitor);

}  // namespace oncoloom::io
