#pragma once

#include <stdexcept>

#include "io/bed.hpp"

namespace oncoloom::io {

/// What is wrong with a line of a VCF, for the caller to say where.
struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What the samples' columns of a VCF's line say of its alleles: by GT, or else by DS, or else by GP.
/// The other fields are skipped unread.
class Calls {
 public:
  explicit Calls(const Names& samples) : samples_(samples), codes_(samples.size()) {}

  /// False if `format` has none of the three. The text must stay until the last codes().
  /// Both throw Malformed.
  [[nodiscard]] bool load(std::string_view format, std::string_view columns, std::size_t alleles);
  /// For an ALT allele, from 1.
  [[nodiscard]] std::span<const BedCode> codes(int allele);

 private:
  enum class Field : unsigned char { calls, dosages, probabilities };

  [[nodiscard]] std::string_view gather_calls();
  [[nodiscard]] bool read_plain(int allele);
  void find_fields(std::size_t position);
  [[nodiscard]] BedCode read_call(std::size_t sample, int allele) const;
  [[nodiscard]] std::span<const float> read_numbers(std::size_t sample);
  [[noreturn]] void reject(std::size_t sample, std::string_view expected) const;

  const Names& samples_;
  std::string_view columns_;
  std::size_t alleles_ = 0;
  Field field_ = Field::calls;
  /// Where every call is like "0|1": four bytes for each, the last of which is a tab or `ending_`.
  std::string_view plain_;
  char ending_ = '\t';
  int plain_allele_ = 0;                  ///< The allele that codes_ is of, or 0 if the calls are not plain.
  std::string gathered_;                  ///< Holds plain_ if there are other fields.
  std::vector<std::string_view> fields_;  ///< Each sample's field, if the calls are not plain.
  std::vector<float> numbers_;
  std::vector<BedCode> codes_;
};

}  // namespace oncoloom::io
