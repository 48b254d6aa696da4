#pragma once

#include <htslib/vcf.h>

#include <cstdlib>
#include <span>
#include <string_view>

#include "io/bed.hpp"

namespace oncoloom::io {

/// What each sample has of a record's alleles: by GT, or else by DS, or else by GP.
class Calls {
 public:
  explicit Calls(std::size_t samples) : codes_(samples) {}
  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;
  ~Calls() { std::free(values_); }

  /// Takes a line's sample columns if each is a diploid GT of single digits, as most large files have them.
  /// That is many times faster than htslib's general parser. The text must stay until the last codes().
  [[nodiscard]] bool load_plain(std::string_view columns);
  /// False if the record has none of the three fields.
  [[nodiscard]] bool load(const bcf_hdr_t* header, bcf1_t* record);
  /// For an ALT allele, from 1.
  [[nodiscard]] std::span<const BedCode> codes(int allele);

 private:
  enum class Kind : unsigned char { plain, calls, dosages, probabilities };

  template <class T>
  [[nodiscard]] std::span<const T> of(std::size_t sample) const {
    return {static_cast<const T*>(values_) + sample * per_sample_, per_sample_};
  }

  Kind kind_ = Kind::plain;
  std::string_view plain_;
  void* values_ = nullptr;  ///< htslib grows it. Integers and floats both take four bytes.
  int capacity_ = 0;
  std::size_t per_sample_ = 0;
  int alleles_ = 0;
  std::vector<BedCode> codes_;
};

}  // namespace oncoloom::io
