#ifdef ONCOLOOM_HTSLIB

#include "io/vcf_calls.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace oncoloom::io {
namespace {

constexpr std::size_t plain_width = 4;  // "0|1" and a tab

/// A call all of whose known alleles are the ALT counts as two copies, at any ploidy.
BedCode code_of(int copies, int called) {
  const int low = copies == 0 ? 1 : 0;
  const int high = copies < called ? 2 : 0;
  return static_cast<BedCode>(low | high);
}

template <std::size_t Ploidy>
BedCode code_of_call(std::span<const std::int32_t, Ploidy> call, int allele) {
  int copies = 0;
  int called = 0;
  for (const std::int32_t copy : call) {  // missing and absent alleles are negative here
    copies += bcf_gt_allele(copy) == allele ? 1 : 0;
    called += bcf_gt_allele(copy) >= 0 ? 1 : 0;
  }
  return code_of(copies, called);
}

/// The expected copies, from probabilities in the specification's order: 0/0, 0/1, 1/1, 0/2, ...
/// NaN unless they are those of a haploid or diploid sample, and add up to one.
double dosage_of(std::span<const float> probabilities, int alleles, int allele) {
  const auto count =
      std::ranges::find_if(probabilities, [](float p) { return std::isnan(p); }) - probabilities.begin();
  double dosage = 0;
  double total = 0;
  if (count == alleles) {
    dosage = probabilities[allele];
  } else if (count == alleles * (alleles + 1) / 2) {
    for (int second = 0, i = 0; second < alleles; ++second) {
      for (int first = 0; first <= second; ++first, ++i) {
        dosage += probabilities[i] * ((first == allele ? 1.0 : 0.0) + (second == allele ? 1.0 : 0.0));
      }
    }
  } else {
    return not_available;
  }
  for (const float p : probabilities.first(count)) total += p;
  return std::abs(total - 1) < 0.05 ? dosage : not_available;
}

}  // namespace

bool Calls::load_plain(std::string_view columns) {
  if (columns.size() + 1 != plain_width * codes_.size()) return false;
  const auto is_allele = [](std::uint32_t c) {
    return static_cast<int>(c - '0' < 10) | static_cast<int>(c == '.');
  };
  const auto is_call = [&](std::uint32_t four) {
    const std::uint32_t between = four & 0xff00ff00;
    return is_allele(four & 0xff) & is_allele(four >> 16 & 0xff) &
           (static_cast<int>(between == ('\t' << 24 | '|' << 8)) |
            static_cast<int>(between == ('\t' << 24 | '/' << 8)));
  };
  std::uint32_t last = '\t' << 24;
  std::memcpy(&last, &columns[columns.size() - 3], 3);
  int all = is_call(last);
  for (std::size_t i = 0; i + 1 < codes_.size(); ++i) {
    std::uint32_t four = 0;
    std::memcpy(&four, &columns[plain_width * i], plain_width);
    all &= is_call(four);
  }
  kind_ = Kind::plain;
  plain_ = columns;
  return all != 0;
}

bool Calls::load(const bcf_hdr_t* header, bcf1_t* record) {
  alleles_ = record->n_allele;
  const auto has = [&](const char* tag, int type, Kind kind) {
    const int count = bcf_get_format_values(header, record, tag, &values_, &capacity_, type);
    per_sample_ = count > 0 ? count / codes_.size() : 0;
    kind_ = kind;
    return per_sample_ > 0;
  };
  return has("GT", BCF_HT_INT, Kind::calls) || has("DS", BCF_HT_REAL, Kind::dosages) ||
         has("GP", BCF_HT_REAL, Kind::probabilities);
}

std::span<const BedCode> Calls::codes(int allele) {
  const auto fill = [out = codes_.data(), count = codes_.size()](auto code_of_sample) {
    for (std::size_t i = 0; i < count; ++i) out[i] = code_of_sample(i);
  };
  if (kind_ == Kind::plain) {
    const char digit = static_cast<char>('0' + std::min(allele, 10));
    fill([digit, text = plain_.data()](std::size_t i) {
      const char first = text[plain_width * i];
      const char second = text[plain_width * i + 2];
      return code_of((first == digit ? 1 : 0) + (second == digit ? 1 : 0),
                     (first != '.' ? 1 : 0) + (second != '.' ? 1 : 0));
    });
  } else if (kind_ == Kind::calls && per_sample_ == 2) {
    fill([allele, calls = of<std::int32_t>(0).data()](std::size_t i) {
      return code_of_call(std::span<const std::int32_t, 2>(calls + 2 * i, 2), allele);
    });
  } else if (kind_ == Kind::calls) {
    fill([&](std::size_t i) { return code_of_call(of<std::int32_t>(i), allele); });
  } else if (kind_ == Kind::dosages) {  // htslib marks missing and absent values with NaNs
    const bool given = static_cast<std::size_t>(allele) <= per_sample_;
    fill([&](std::size_t i) { return code_of_dosage(given ? of<float>(i)[allele - 1] : not_available); });
  } else {
    fill([&](std::size_t i) { return code_of_dosage(dosage_of(of<float>(i), alleles_, allele)); });
  }
  return codes_;
}

}  // namespace oncoloom::io

#endif
