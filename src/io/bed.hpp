#pragma once

#include "oncoloom/io/genotypes.hpp"

/// PLINK's bed format, in which every kind of genotype file ends up.
namespace oncoloom::io {

/// One file's genotypes.
struct Bed {
  Names samples;
  Variants variants;
  std::unique_ptr<Descriptor> file;
};

[[nodiscard]] inline std::size_t bed_row_bytes(std::size_t samples) { return (samples + 3) / 4; }

/// A carrier has a dosage of at least a half. NaN is missing.
[[nodiscard]] inline BedCode code_of_dosage(double dosage) {
  if (dosage < 0.5) return BedCode::no_copy;
  if (dosage < 1.5) return BedCode::one_copy;
  return dosage >= 1.5 ? BedCode::two_copies : BedCode::missing;
}

/// Makes a bed under TMPDIR.
class BedWriter {
 public:
  void add(const Variant& variant, std::span<const BedCode> codes);
  /// `row` is already packed.
  void add(const Variant& variant, std::string_view row);
  void add(Variants variants, std::string_view rows);
  [[nodiscard]] Bed finish(Names samples);

 private:
  void write(std::string_view rows);

  ScratchFile file_;
  std::string bytes_{bed_magic};
  Variants variants_;
};

[[nodiscard]] std::unique_ptr<Descriptor> open_for_reading(const std::string& path);
/// Throws InputError, naming `source`, unless `count` bytes are there.
void read_exactly(const Descriptor& file, std::size_t offset, void* to, std::size_t count,
                  const std::string& source);

[[nodiscard]] Bed open_bed(const Source& source, Monitor& monitor);

/// A row for each ALT allele, named chrom:pos:ref:alt. `spans` are merged(); none stands for everywhere.
[[nodiscard]] Bed convert_vcf(const Source& source, const std::vector<Span>& spans, Monitor& monitor);

/// A table of copies, dosages or calls, either way round.
[[nodiscard]] Bed convert_matrix(const Source& source, const Hints& hints, Monitor& monitor);

}  // namespace oncoloom::io
