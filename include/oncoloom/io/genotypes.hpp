#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/io/source.hpp"

namespace oncoloom::io {

struct Variant {
  std::string chromosome;  ///< As plain_chromosome() gives it.
  std::int64_t position = 0;
  std::string id;
};

/// A chromosome's name without "chr", and with PLINK's 23, 24 and 26 as X, Y and MT.
[[nodiscard]] std::string plain_chromosome(std::string_view name);

struct Carriers {
  BitMatrix bits;   ///< Variants x samples: any copy of the ALT (PLINK's A1) allele.
  Indices missing;  ///< For each variant, the samples without a call, who count as non-carriers.
};

/// A cohort's genotypes, left on disk and read a few variants at a time.
/// VCF, BCF and gzipped bed are first converted to a plain bed under TMPDIR.
class Genotypes : public Labels {
 public:
  /// Opens a file that belongs beside the first one.
  using Opener = std::function<Source(const std::string& path)>;

  /// Recognises PLINK bed (whose .bim and .fam come from `open_beside`), VCF and BCF by content.
  Genotypes(const Source& file, const Opener& open_beside, Monitor& monitor);

  [[nodiscard]] const std::vector<Variant>& variants() const { return variants_; }
  /// Any number of threads may call this at once.
  [[nodiscard]] Carriers read(std::span<const Index> variants) const;

 private:
  void open_bed(const Source& file, const Opener& open_beside, Monitor& monitor);

  std::vector<Variant> variants_;
  std::unique_ptr<Descriptor> bed_;
};

/// A gene, as one or more stretches of a chromosome.
struct GeneRegion {
  struct Span {
    std::string chromosome;
    std::int64_t first = 0;  ///< From 1, and inclusive at both ends.
    std::int64_t last = 0;
  };
  std::string name;
  std::vector<Span> spans;
};

/// BED with a name column, or the "gene" lines of GTF or GFF3, in file order. Lines that share a name
/// form one gene.
[[nodiscard]] std::vector<GeneRegion> read_gene_regions(const Source& source, Monitor& monitor);

/// PLINK's codes for a genotype, four to a byte with the first in the low bits.
enum class BedCode : std::uint8_t { two_copies = 0, missing = 1, one_copy = 2, no_copy = 3 };

/// The three bytes that start a bed file.
inline constexpr std::string_view bed_magic = "\x6c\x1b\x01";

/// Appends one variant's row of a bed file to `bytes`.
void append_bed_row(std::span<const BedCode> codes, std::string& bytes);

}  // namespace oncoloom::io
