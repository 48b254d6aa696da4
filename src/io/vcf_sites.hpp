#pragma once

#include <array>
#include <functional>

#include "io/bed.hpp"

/// What VCF and BCF share: how a record's alleles become variants.
namespace oncoloom::io {

/// From 1.
inline constexpr std::size_t first_sample_column = 10;

/// Throws InputError unless there are some, all distinct.
void require_samples(const Names& samples, const std::string& source);

/// A record, without its samples.
struct Site {
  std::string_view chromosome;
  std::int64_t position = 0;
  std::string_view id;
  std::vector<std::string_view> alleles;  ///< REF first.
  bool passes = true;                     ///< No FILTER failed.
  bool called = true;                     ///< It has GT, DS or GP.

  /// `spans` are merged(); none stands for everywhere.
  [[nodiscard]] bool is_within(const std::vector<Span>& spans) const;
};

/// The variants of some records that follow each other.
class Sites {
 public:
  /// `codes_of` gives each sample's code for an ALT allele, from 1.
  void add(const Site& site, const std::function<std::span<const BedCode>(int)>& codes_of);
  /// Hands over what was added, and starts again.
  void move_to(BedWriter& bed);
  /// Takes on the alleles that `other` left out.
  void take_dropped(Sites& other);
  void report_dropped(const std::string& source, Monitor& monitor) const;

  [[nodiscard]] std::size_t bytes() const { return rows_.size(); }

 private:
  enum Reason : unsigned char { failed, symbolic, uncalled };

  Variants variants_;
  std::string rows_;
  std::array<Names, 3> dropped_;
  std::string id_;
};

/// From whether a call has the ALT allele, and any other. All known alleles being the ALT counts as two
/// copies, at any ploidy.
[[nodiscard]] inline BedCode code_of_call(bool has_alt, bool has_other) {
  return static_cast<BedCode>((has_alt ? 0 : 1) | (has_other ? 2 : 0));
}

/// From probabilities in the specification's order: 0/0, 0/1, 1/1, 0/2, ... up to the first NaN.
/// Missing unless they are those of a haploid or diploid sample, and add up to one.
[[nodiscard]] BedCode code_of_probabilities(std::span<const float> probabilities, std::size_t alleles,
                                            std::size_t allele);

}  // namespace oncoloom::io
