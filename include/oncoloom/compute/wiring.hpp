#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "oncoloom/core/ontology.hpp"

namespace oncoloom::compute {

/// Consecutive terms.
struct TermRange {
  Index first = 0;
  Index end = 0;
};

/// An ontology's links, and what each carries for some cell lines.
///
/// A term sees only the genes below it, so the cell lines that agree in those make one case. Its case 0 has
/// none of them altered. The root alone has a case for each cell line.
class Wiring {
 public:
  /// Cases come in whole groups of this many. The padding stands for no cell line.
  static constexpr std::size_t case_group = 16;
  /// Entries are most of the memory that a step reads, so they are short.
  static constexpr std::size_t max_cells = 65000;
  static constexpr std::size_t max_own_genes = 65000;

  struct Entry {
    std::uint16_t to;
    std::uint16_t from;
  };
  struct Term {
    Index first_link = 0;  ///< Among the links to genes, of all the terms in order.
    Index links = 0;
    Index first_block = 0;  ///< Likewise among those to children.
    Index blocks = 0;
    Index first_parent = 0;  ///< Likewise in above().
    Index parents = 0;
    std::size_t first_case = 0;  ///< Among those of all the terms.
    std::size_t cases = 0;
    std::vector<Entry> mutations;  ///< To its cases, from its links.
    std::vector<Entry> members;    ///< To its cases but 0, from the cell lines.
  };
  struct Block {
    Index parent = 0;
    Index child = 0;
    std::vector<Entry> entries;  ///< To the parent's cases, from the child's but 0.
  };
  /// What one thread needs for find_cases().
  struct Scratch {
    std::vector<std::uint64_t> hashes;  ///< For each cell line; zero between calls.
    Indices altered, places, slots;
    std::vector<Entry> entries;
  };

  /// `ontology` must outlive it. It checks the limits.
  Wiring(const Ontology& ontology, std::size_t most_cells);

  /// Throws InputError past them.
  static void check_limits(const Ontology& ontology, std::size_t cells);
  [[nodiscard]] static constexpr std::size_t padded(std::size_t cases) {
    return (cases + case_group - 1) / case_group * case_group;
  }

  /// Loading takes three steps: this; find_cases() for all the terms, children first, on any threads; and
  /// number_cases(), which returns how many there are in all.
  void list_carriers(const BitMatrix& genotypes, std::span<const Index> cells);
  void find_cases(TermRange range, Scratch& scratch);
  std::size_t number_cases();

  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  /// The blocks in the order of their children, and those of one child.
  [[nodiscard]] const Indices& above() const { return above_; }
  [[nodiscard]] std::span<const Index> above(std::size_t term) const {
    return std::span(above_).subspan(terms_[term].first_parent, terms_[term].parents);
  }
  [[nodiscard]] std::size_t links() const { return terms_.back().first_link + terms_.back().links; }
  /// Each cell line's case.
  [[nodiscard]] Indices cases_of(std::size_t term) const;

 private:
  [[nodiscard]] std::span<const Index> carriers(Index gene) const {
    return std::span(carriers_).subspan(starts_[gene], starts_[gene + 1] - starts_[gene]);
  }
  [[nodiscard]] std::span<const Index> hash_inputs(Index term, Scratch& scratch) const;
  void list_entries(Index term, Scratch& scratch);

  const Ontology& ontology_;
  std::vector<Term> terms_;
  std::vector<Block> blocks_;
  Indices above_;
  std::size_t cells_ = 0;
  std::vector<std::size_t> starts_;
  Indices carriers_;
};

}  // namespace oncoloom::compute
