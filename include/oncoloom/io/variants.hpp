#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oncoloom/core/names.hpp"

/// Places in a genome, and the variants there.
namespace oncoloom::io {

/// A chromosome's name without "chr", with PLINK's 23, 24 and 26 as X, Y and MT, and its names for the
/// pseudo-autosomal regions as X.
[[nodiscard]] std::string plain_chromosome(std::string_view name);

/// A stretch of a chromosome.
struct Span {
  std::string chromosome;  ///< As plain_chromosome() gives it.
  std::int64_t first = 0;  ///< From 1, and inclusive at both ends.
  std::int64_t last = std::numeric_limits<std::int64_t>::max();
};

/// "22", "chr22:100-200", "22:100-" or "22:100". Throws UsageError for anything else.
[[nodiscard]] Span parse_span(std::string_view text);

/// The same places as the fewest spans, sorted by chromosome name and position.
[[nodiscard]] std::vector<Span> merged(std::vector<Span> spans);

/// The views last as long as what they were taken from.
struct Variant {
  std::string_view chromosome;  ///< Empty if the place is unknown.
  std::int64_t position = 0;
  std::string_view id;
  std::string_view ref;    ///< PLINK's A2. Both alleles are empty if unknown.
  std::string_view alt;    ///< PLINK's A1.
  std::string_view alias;  ///< A VCF's ID column.
};

/// The variant that an id such as "1:123:A:C", "chr1_123_A_C", "1:123_A/C" or "1:123" spells, if it does.
[[nodiscard]] std::optional<Variant> parse_locus(std::string_view id);

/// Variants and where their genotypes lie, in about 50 bytes each.
class Variants {
 public:
  /// Its row is the number of those added before.
  void add(const Variant& variant);
  /// Adds all of `other`, which is not sorted yet.
  void append(Variants other);
  /// Into genome order: numbered chromosomes, then the others by name. Variants at one position go by their
  /// alleles and ids, or with `file_order` stay as they are. The look-ups need this first.
  void sort(bool file_order);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  /// With its chromosome as plain_chromosome() gives it.
  [[nodiscard]] Variant operator[](std::size_t v) const;
  [[nodiscard]] Index row(std::size_t v) const { return entries_[v].row; }
  [[nodiscard]] const Names& chromosomes() const { return chromosomes_; }
  [[nodiscard]] Index chromosome_number(std::size_t v) const { return entries_[v].chromosome; }
  [[nodiscard]] std::pair<Index, std::int64_t> place(std::size_t v) const { return entries_[v].place(); }

  /// The variants in any of the spans, ascending.
  [[nodiscard]] Indices within(const std::vector<Span>& spans) const;
  /// Those at one position. The chromosome is as plain_chromosome() gives it.
  [[nodiscard]] Indices at(std::string_view chromosome, std::int64_t position) const;
  /// For each of `ids`, the variants with that id or alias; failing that, those that it spells.
  [[nodiscard]] std::vector<Indices> named(const Names& ids) const;

 private:
  struct Entry {
    std::int64_t position;
    std::size_t text;  ///< Where its id, alleles and alias start in text_, each ended by a zero.
    Index chromosome;
    Index row;

    [[nodiscard]] std::pair<Index, std::int64_t> place() const { return {chromosome, position}; }
  };

  Index number_of(const std::string& chromosome);
  void push(std::int64_t position, std::size_t text, Index chromosome);
  void collect(const Span& span, Indices& found) const;

  std::vector<Entry> entries_;
  std::string text_;
  Names chromosomes_;
  std::unordered_map<std::string, Index> numbers_;  ///< Of the chromosomes.
  std::optional<std::string> last_spelling_;        ///< Of the last entry's chromosome, as it was given.
};

}  // namespace oncoloom::io
