#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/io/source.hpp"
#include "oncoloom/io/tables.hpp"
#include "oncoloom/io/variants.hpp"

namespace oncoloom::io {

/// PLINK's codes for a genotype, four to a byte with the first in the low bits. They count ALT (A1).
enum class BedCode : std::uint8_t { two_copies = 0, missing = 1, one_copy = 2, no_copy = 3 };

/// The three bytes that start a bed file.
inline constexpr std::string_view bed_magic = "\x6c\x1b\x01";

/// Appends one variant's row of a bed file to `bytes`.
void append_bed_row(std::span<const BedCode> codes, std::string& bytes);

/// The paths of the .fam and the .bim, if `source` is a PLINK bed; otherwise none.
[[nodiscard]] Names files_beside(const Source& source);

struct GenotypeOptions {
  /// If there are any, variants elsewhere are not needed. A VCF then skips them, by its index if it has one.
  std::vector<Span> spans;
  Hints hints;              ///< For a matrix.
  bool file_order = false;  ///< See Variants::sort().
};

/// A cohort's genotypes, in one file or several, left on disk and read a variant at a time.
/// All but a plain bed are first converted to one under TMPDIR.
class Genotypes : public Labels {
 public:
  struct File {
    std::string name;
    std::size_t samples = 0;  ///< Its own.
    Indices columns;          ///< Where it has each of the cohort's samples, or `absent`.
    std::unique_ptr<Descriptor> bed;
    Index first_row = 0;  ///< Among the variants of all files.
  };

  /// Recognises PLINK bed, VCF, BCF and a matrix by content.
  /// The cohort's samples are those of any file.
  Genotypes(const std::vector<Source>& sources, const GenotypeOptions& options, Monitor& monitor);

  /// In genome order.
  [[nodiscard]] const Variants& variants() const { return variants_; }
  [[nodiscard]] const std::vector<File>& files() const { return files_; }
  [[nodiscard]] Index file_of(Index variant) const;
  /// Fills the start of `codes` with a BedCode for each sample of the variant's own file.
  /// Any number of threads may call this at once.
  void read(Index variant, std::span<Word> codes) const;

 private:
  void add_samples(File& file, Names ids);
  void check_repeats(Monitor& monitor) const;

  Variants variants_;
  std::vector<File> files_;
};

/// A gene, as stretches of chromosomes or as a list of variants.
struct GeneRegion {
  std::string name;
  std::vector<Span> spans;
  Names variants;
};

/// BED with a name column, the gene lines of GTF or GFF3, or regenie's or SAIGE's set list, in file order.
/// Lines that share a name form one gene.
[[nodiscard]] std::vector<GeneRegion> read_gene_regions(const Source& source, Monitor& monitor);

/// Which of `samples` are in a list: one id a line, PLINK's "FID IID", or a table with a column of ids.
/// Reports the listed samples that are not among them, and throws InputError if that is all.
[[nodiscard]] std::vector<bool> read_kept(const Source& source, const Labels& samples, Monitor& monitor);

}  // namespace oncoloom::io
