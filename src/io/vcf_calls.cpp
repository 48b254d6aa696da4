#include "io/vcf_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "io/eight_bytes.hpp"
#include "io/fields.hpp"
#include "io/loci.hpp"
#include "io/vcf_sites.hpp"

namespace oncoloom::io {
namespace {

constexpr std::size_t plain_width = 4;  // "0|1" and a tab

/// The place of `key` among the colon-separated keys, or `absent`.
Index place_of(std::string_view key, std::string_view format) {
  for (Index place = 0; !format.empty(); ++place) {
    if (take_part(format, ":") == key) return place;
  }
  return absent;
}

// These have no branches, so that the loop over plain columns is vectorised.
unsigned char flag(bool value) { return value ? 1 : 0; }
bool is_allele(unsigned char c) {
  return (flag(static_cast<unsigned char>(c - '0') < 10) | flag(c == '.')) != 0;
}
bool is_phase(unsigned char c) { return (flag(c == '|') | flag(c == '/')) != 0; }

/// One that no allele of a single digit has, if this has more.
unsigned char digit_of(int allele) { return static_cast<unsigned char>('0' + std::min(allele, 10)); }

BedCode code_of_pair(unsigned char first, unsigned char second, unsigned char alt) {
  const auto is_other = [&](unsigned char c) { return flag(c != alt) & flag(c != '.'); };
  return code_of_call((flag(first == alt) | flag(second == alt)) != 0,
                      (is_other(first) | is_other(second)) != 0);
}

}  // namespace

bool Calls::load(std::string_view format, std::string_view columns, std::size_t alleles) {
  columns_ = columns;
  alleles_ = alleles;
  field_ = Field::calls;
  plain_allele_ = 0;
  if (format == "GT" || format.starts_with("GT:")) {
    ending_ = format == "GT" ? '\t' : ':';
    plain_ = format == "GT" ? columns : gather_calls();
    if (read_plain(1)) return true;
  }
  for (const auto& [key, field] :
       {std::pair{"GT", Field::calls}, {"DS", Field::dosages}, {"GP", Field::probabilities}}) {
    if (const Index position = place_of(key, format); position != absent) {
      field_ = field;
      find_fields(position);
      return true;
    }
  }
  find_fields(0);  // which counts them
  return false;
}

/// The first four bytes of each column; nothing if there are too many.
std::string_view Calls::gather_calls() {
  constexpr std::size_t stride = 64;
  gathered_.resize(plain_width * (codes_.size() + stride + 1));
  const char* const full = gathered_.data() + plain_width * codes_.size();
  char* out = gathered_.data() + columns_.copy(gathered_.data(), plain_width);
  const char* const text = columns_.data();
  std::size_t at = 0;
  for (; at + stride + plain_width <= columns_.size() && out <= full; at += stride) {
    for (std::uint64_t tabs = matches_in(text + at, 64, '\t'); tabs != 0;
         tabs &= tabs - 1, out += plain_width) {
      std::memcpy(out, text + at + std::countr_zero(tabs) + 1, plain_width);
    }
  }
  for (; at < columns_.size() && out <= full; ++at) {
    if (text[at] != '\t') continue;
    if ((out - gathered_.data()) % plain_width != 0) return {};
    out += columns_.copy(out, plain_width, at + 1);
  }
  return out <= full ? std::string_view(gathered_.data(), out) : "";
}

/// Most large files have only diploid calls of single digits, whose places are then known in advance.
bool Calls::read_plain(int allele) {
  const std::size_t count = codes_.size();
  if ((plain_.size() + 1) / plain_width != count || plain_.size() > plain_width * count) return false;
  unsigned char wrong = 0;
  const auto read = [&wrong, alt = digit_of(allele), ending = ending_](const char* call, char after) {
    wrong |= flag(!is_allele(call[0])) | flag(!is_phase(call[1])) | flag(!is_allele(call[2])) |
             (flag(after != '\t') & flag(after != ending));
    return code_of_pair(call[0], call[2], alt);
  };
  const char* text = plain_.data();
  BedCode* codes = codes_.data();
  for (std::size_t i = 0; i + 1 < count; ++i)
    codes[i] = read(text + plain_width * i, text[plain_width * i + 3]);
  codes[count - 1] =
      read(text + plain_width * (count - 1), plain_.size() % plain_width == 0 ? plain_.back() : '\t');
  plain_allele_ = wrong == 0 ? allele : 0;
  return wrong == 0;
}

void Calls::find_fields(std::size_t position) {
  fields_.resize(codes_.size());
  const char* at = columns_.data();
  const char* const end = at + columns_.size();
  const auto pass_field = [&] {
    while (at != end && *at != ':' && *at != '\t') ++at;
  };
  std::size_t count = 0;
  for (bool more = !columns_.empty(); more && count < fields_.size(); at += more ? 1 : 0) {
    std::size_t passed = 0;
    const char* start = at;
    for (pass_field(); passed < position && at != end && *at == ':'; ++passed, pass_field()) start = ++at;
    fields_[count++] = passed == position ? std::string_view(start, at) : ".";  // the last may be left out
    if (at != end && *at == ':') {
      const void* tab = std::memchr(at, '\t', end - at);
      at = tab != nullptr ? static_cast<const char*>(tab) : end;
    }
    more = at != end;
  }
  if (at != end) count += 1 + std::count(at, end, '\t');
  if (count != fields_.size()) {
    throw Malformed(fmt::format("expected {} samples as in the header, found {}", fields_.size(), count));
  }
}

void Calls::reject(std::size_t sample, std::string_view expected) const {
  throw Malformed(fmt::format("column {} ({}): expected {}, found \"{:.60}\"", first_sample_column + sample,
                              samples_[sample], expected, fields_[sample]));
}

BedCode Calls::read_call(std::size_t sample, int allele) const {
  constexpr int too_many = 1 << 24;
  const std::string_view call = fields_[sample];
  if (call.size() == 3 && is_allele(call[0]) && is_phase(call[1]) && is_allele(call[2])) {
    return code_of_pair(call[0], call[2], digit_of(allele));
  }
  bool has_alt = false;
  bool has_other = false;
  // Since VCF 4.4, the first allele may have a phase too.
  for (std::size_t at = call.size() > 1 && is_phase(call[0]) ? 1 : 0; at <= call.size(); ++at) {
    const std::size_t start = at;
    int number = 0;
    for (; at < call.size() && call[at] >= '0' && call[at] <= '9' && number < too_many; ++at) {
      number = 10 * number + (call[at] - '0');
    }
    has_alt |= at > start && number == allele;
    has_other |= at > start && number != allele;
    if (at == start && at < call.size() && call[at] == '.') ++at;
    if (at == start || (at < call.size() && !is_phase(call[at]))) reject(sample, "a call such as 0/1");
  }
  return code_of_call(has_alt, has_other);
}

std::span<const float> Calls::read_numbers(std::size_t sample) {
  numbers_.clear();
  for (std::string_view rest = fields_[sample]; !rest.empty();) {
    const std::string_view text = take_part(rest, ",");
    numbers_.push_back(static_cast<float>(number_or_nan(text, '.')));
    if (std::isnan(numbers_.back()) && text != "." && !is_missing(text)) reject(sample, "numbers");
  }
  return numbers_;
}

std::span<const BedCode> Calls::codes(int allele) {
  if (plain_allele_ != 0 && (plain_allele_ == allele || read_plain(allele))) return codes_;
  const auto alt = static_cast<std::size_t>(allele);
  for (std::size_t i = 0; i < codes_.size(); ++i) {
    if (field_ == Field::calls) {
      codes_[i] = read_call(i, allele);
    } else if (const std::span<const float> numbers = read_numbers(i); field_ == Field::probabilities) {
      codes_[i] = code_of_probabilities(numbers, alleles_, alt);
    } else {
      if (numbers.size() >= std::max<std::size_t>(2, alleles_)) reject(i, "a dosage for each ALT allele");
      codes_[i] = alt <= numbers.size() ? code_of_dosage(numbers[alt - 1]) : BedCode::missing;
    }
  }
  return codes_;
}

}  // namespace oncoloom::io
