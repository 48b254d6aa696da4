#pragma once

#include <span>
#include <vector>

#include "oncoloom/compute/bits.hpp"
#include "oncoloom/io/genotypes.hpp"

namespace oncoloom::loa {

/// The allele that a carrier has at least one copy of.
enum class Allele : unsigned char { alt, minor };

struct Carriers {
  BitMatrix bits;            ///< Variants x the places of a layout. A sample without a call is no carrier.
  std::vector<bool> of_ref;  ///< For each variant, whether it is REF that is counted.
  std::vector<bool> poorly_called;  ///< More than a tenth of the samples have no call.
};

/// Reads variants with their samples rearranged. Any number of threads may use it at once.
class CarrierReader {
 public:
  /// `layout` gives each place a sample of the genotypes, or `absent`.
  /// Throws InputError if a file lacks one of those samples.
  CarrierReader(const io::Genotypes& genotypes, const Indices& layout);

  /// The minor allele is that among the layout's samples.
  [[nodiscard]] Carriers read(std::span<const Index> variants, Allele allele) const;
  [[nodiscard]] Carriers read(std::span<const Index> variants, std::vector<bool> of_ref) const;

  [[nodiscard]] std::size_t row_bytes() const { return places_ / 8; }
  /// What a call of read() needs beside its result.
  [[nodiscard]] std::size_t scratch_bytes() const { return 32 * genotypes_.samples.size(); }

 private:
  /// How to read the files that have their samples in one order.
  struct Plan {
    BitMatrix in_use;  ///< One row, with the low bit of each wanted sample's code.
    compute::ColumnPicker picker;
    Indices places;  ///< For each of the file's samples.
  };
  struct Counts;

  /// Leaves the carriers in the low bits of `codes`.
  Counts read_row(Index variant, Allele allele, bool of_ref, std::span<Word> codes) const;
  void fill(std::span<const Index> variants, Allele allele, Carriers& carriers) const;
  [[nodiscard]] const Plan& plan_of(Index variant) const;

  const io::Genotypes& genotypes_;
  std::size_t places_;
  std::size_t samples_;
  std::vector<Plan> plans_;
  Indices plan_of_file_;
};

}  // namespace oncoloom::loa
