#include "oncoloom/io/variants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <tuple>

#include "io/fields.hpp"
#include "io/loci.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

/// Compares as chromosomes are listed: 1, 2, ..., 10, ..., X, Y, MT, and then any others.
auto rank_of(std::string_view chromosome) {
  const bool numbered = chromosome.find_first_not_of("0123456789") == std::string_view::npos;
  const std::size_t late = chromosome == "X" || chromosome == "Y" ? 100 : chromosome == "MT" ? 101 : 102;
  return std::pair(numbered ? chromosome.size() : late, chromosome);
}

}  // namespace

std::optional<std::int64_t> parse_position(std::string_view text) {
  std::int64_t position = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), position);
  if (error != std::errc() || end != text.data() + text.size() || position < 0) return std::nullopt;
  return position;
}

bool is_sequence(std::string_view allele) {
  return !allele.empty() && allele.find_first_not_of("ACGTNacgtn") == std::string_view::npos;
}

std::string plain_chromosome(std::string_view name) {
  const std::string lower = lower_case(name);
  const std::string_view bare = std::string_view(lower).substr(lower.starts_with("chr") ? 3 : 0);
  if (is_one_of(bare, {"23", "x", "25", "xy", "par1", "par2"})) return "X";
  if (is_one_of(bare, {"24", "y"})) return "Y";
  if (is_one_of(bare, {"26", "m", "mt"})) return "MT";
  const bool padded = bare.size() == 2 && bare[0] == '0';  // as in files converted from UK Biobank's BGEN
  return std::string(name.substr(name.size() - bare.size() + (padded ? 1 : 0)));
}

Span parse_span(std::string_view text) {
  std::string_view rest = text;
  Span span{plain_chromosome(take_part(rest, ":"))};
  bool valid = !span.chromosome.empty();
  if (text.contains(':')) {
    const auto first = parse_position(take_part(rest, "-"));
    const auto last = text.ends_with('-') ? span.last : rest.empty() ? first : parse_position(rest);
    span = {span.chromosome, first.value_or(0), last.value_or(0)};
    valid = valid && first && last && span.first <= span.last;
  }
  if (!valid) throw UsageError(fmt::format("expected CHROM or CHROM:FIRST-LAST, found \"{}\"", text));
  return span;
}

std::vector<Span> merged(std::vector<Span> spans) {
  std::ranges::sort(spans, {}, [](const Span& span) { return std::tie(span.chromosome, span.first); });
  std::vector<Span> fewest;
  for (Span& span : spans) {
    if (!fewest.empty() && fewest.back().chromosome == span.chromosome &&
        span.first - 1 <= fewest.back().last) {
      fewest.back().last = std::max(fewest.back().last, span.last);
    } else {
      fewest.push_back(std::move(span));
    }
  }
  return fewest;
}

std::optional<Variant> parse_locus(std::string_view id) {
  constexpr std::string_view separators = ":_/-";
  std::string_view rest = id;
  Variant variant{.chromosome = take_part(rest, !id.contains(':') ? separators : ":"), .id = id};
  const auto position = parse_position(take_part(rest, separators));
  variant.ref = take_part(rest, separators);
  variant.alt = take_part(rest, separators);
  // Without alleles it takes a colon, since a sample may well be called "plate_7".
  const bool whole =
      variant.ref.empty() ? id.contains(':') : is_sequence(variant.ref) && is_sequence(variant.alt);
  if (variant.chromosome.empty() || !position || !whole) return std::nullopt;
  variant.position = *position;
  return variant;
}

Index Variants::number_of(const std::string& chromosome) {
  const auto [entry, added] = numbers_.try_emplace(chromosome, chromosomes_.size());
  if (added) chromosomes_.push_back(chromosome);
  return entry->second;
}

void Variants::push(std::int64_t position, std::size_t text, Index chromosome) {
  if (entries_.size() == absent) throw InputError(fmt::format("there are more than {} variants", absent));
  entries_.push_back({position, text, chromosome, static_cast<Index>(entries_.size())});
}

void Variants::add(const Variant& variant) {
  const bool as_last = variant.chromosome == last_spelling_;
  if (!as_last) last_spelling_ = variant.chromosome;
  push(variant.position, text_.size(),
       as_last ? entries_.back().chromosome : number_of(plain_chromosome(variant.chromosome)));
  for (const std::string_view part : {variant.id, variant.ref, variant.alt, variant.alias}) {
    (text_ += part.substr(0, part.find('\0'))) += '\0';
  }
}

void Variants::append(Variants other) {
  if (entries_.empty()) {
    *this = std::move(other);
    return;
  }
  Indices numbers;
  for (const auto& chromosome : other.chromosomes_) numbers.push_back(number_of(chromosome));
  for (const Entry& entry : other.entries_)
    push(entry.position, text_.size() + entry.text, numbers[entry.chromosome]);
  last_spelling_.reset();
  text_ += other.text_;
}

void Variants::sort(bool file_order) {
  last_spelling_.reset();
  const Names before = chromosomes_;
  std::ranges::sort(chromosomes_, {}, rank_of);
  for (Index c = 0; c < chromosomes_.size(); ++c) numbers_[chromosomes_[c]] = c;
  const Indices numbers = NameIndex(chromosomes_).find(before);
  for (Entry& entry : entries_) entry.chromosome = numbers[entry.chromosome];

  const auto alleles = [&](const Entry& entry) {
    const std::string_view id(&text_[entry.text]);
    const std::string_view ref(id.data() + id.size() + 1);
    return std::tuple(ref, std::string_view(ref.data() + ref.size() + 1), id);
  };
  const auto is_before = [&](const Entry& a, const Entry& b) {
    if (a.place() != b.place()) return a.place() < b.place();
    return !file_order && alleles(a) < alleles(b);
  };
  if (!std::ranges::is_sorted(entries_, is_before)) std::ranges::stable_sort(entries_, is_before);
}

Variant Variants::operator[](std::size_t v) const {
  const Entry& entry = entries_[v];
  Variant variant{chromosomes_[entry.chromosome], entry.position};
  const char* text = &text_[entry.text];
  for (std::string_view* part : {&variant.id, &variant.ref, &variant.alt, &variant.alias}) {
    *part = text;
    text += part->size() + 1;
  }
  return variant;
}

void Variants::collect(const Span& span, Indices& found) const {
  const auto number = numbers_.find(span.chromosome);
  if (number == numbers_.end()) return;
  auto entry = std::ranges::lower_bound(entries_, std::pair(number->second, span.first), {}, &Entry::place);
  for (; entry != entries_.end() && entry->place() <= std::pair(number->second, span.last); ++entry) {
    found.push_back(static_cast<Index>(entry - entries_.begin()));
  }
}

Indices Variants::within(const std::vector<Span>& spans) const {
  Indices found;
  for (const Span& span : merged(spans)) collect(span, found);
  std::ranges::sort(found);
  return found;
}

Indices Variants::at(std::string_view chromosome, std::int64_t position) const {
  Indices found;
  collect({std::string(chromosome), position, position}, found);
  return found;
}

std::vector<Indices> Variants::named(const Names& ids) const {
  std::vector<Indices> found(ids.size());
  if (ids.empty()) return found;
  const NameIndex index(ids);
  for (Index v = 0; v < size(); ++v) {
    const Variant variant = (*this)[v];
    if (const Index i = index.find(variant.id); i != absent) found[i].push_back(v);
    for (std::string_view aliases = variant.alias; !aliases.empty();) {
      const std::string_view alias = take_part(aliases, ";");
      if (const Index i = index.find(alias); i != absent && alias != variant.id) found[i].push_back(v);
    }
  }
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (const Index first = index.find(ids[i]); first != i) {
      found[i] = found[first];
    } else if (const auto locus = parse_locus(ids[i]); locus && found[i].empty()) {
      found[i] = at(plain_chromosome(locus->chromosome), locus->position);
      std::erase_if(found[i], [&](Index v) {
        return !locus->ref.empty() && (lower_case((*this)[v].ref) != lower_case(locus->ref) ||
                                       lower_case((*this)[v].alt) != lower_case(locus->alt));
      });
    }
  }
  return found;
}

}  // namespace oncoloom::io
