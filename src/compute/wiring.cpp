#include "oncoloom/compute/wiring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/random.hpp"

namespace oncoloom::compute {
namespace {

/// The place of a cell line whose case an earlier one stands for.
constexpr Index repeated = absent;

Wiring::Entry entry(std::size_t to, std::size_t from) {
  return {static_cast<std::uint16_t>(to), static_cast<std::uint16_t>(from)};
}

/// Gives the `altered` cell lines with equal hashes one case, and returns the number of cases.
std::size_t group_equals(std::span<const Index> altered, Wiring::Scratch& scratch,
                         std::vector<Wiring::Entry>& members) {
  const std::size_t mask = std::bit_ceil(4 * altered.size()) - 1;
  scratch.slots.assign(mask + 1, absent);
  members.resize(altered.size());
  Index cases = 1;
  for (std::size_t i = 0; i < altered.size(); ++i) {
    const Index cell = altered[i];
    const std::uint64_t hash = scratch.hashes[cell];
    std::size_t slot = hash & mask;
    while (scratch.slots[slot] != absent && scratch.hashes[scratch.slots[slot]] != hash)
      slot = (slot + 1) & mask;
    Index& first = scratch.slots[slot];
    if (first == absent) first = cell;
    scratch.places[cell] = first == cell ? cases++ : repeated;
    members[i] = entry(scratch.places[first], cell);
  }
  return cases;
}

}  // namespace

void Wiring::check_limits(const Ontology& ontology, std::size_t cells) {
  if (cells > max_cells)
    throw InputError(fmt::format("a network takes at most {} cell lines, but has {}", max_cells, cells));
  for (std::size_t term = 0; term < ontology.terms.size(); ++term) {
    if (const std::size_t own = ontology.annotations[term].size(); own > max_own_genes) {
      throw InputError(fmt::format("a term takes at most {} genes of its own, but {} has {}", max_own_genes,
                                   ontology.terms[term], own),
                       "put some of them in terms below it");
    }
  }
}

Wiring::Wiring(const Ontology& ontology, std::size_t most_cells)
    : ontology_(ontology), terms_(ontology.terms.size()) {
  check_limits(ontology, most_cells);
  Index links = 0;
  for (Index t = 0; t < terms_.size(); ++t) {
    Term& term = terms_[t];
    term.links = static_cast<Index>(ontology.annotations[t].size());
    term.first_link = std::exchange(links, links + term.links);
    term.first_block = static_cast<Index>(blocks_.size());
    term.blocks = static_cast<Index>(ontology.children[t].size());
    for (const Index child : ontology.children[t]) {
      ++terms_[child].parents;
      blocks_.push_back({t, child});
    }
  }
  for (Index t = 1; t < terms_.size(); ++t)
    terms_[t].first_parent = terms_[t - 1].first_parent + terms_[t - 1].parents;
  above_ = all_indices(blocks_.size());
  std::ranges::stable_sort(above_, {}, [&](Index block) { return blocks_[block].child; });
}

void Wiring::list_carriers(const BitMatrix& genotypes, std::span<const Index> cells) {
  cells_ = cells.size();
  // A counting sort. Counts sit two places up, so that placing the carriers leaves each start in its own.
  starts_.assign(genotypes.cols() + 2, 0);
  for (const Index cell : cells) for_each_one(genotypes.row(cell), [&](Index gene) { ++starts_[gene + 2]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  carriers_.resize(starts_.back());
  for (Index i = 0; i < cells.size(); ++i) {
    for_each_one(genotypes.row(cells[i]), [&](Index gene) { carriers_[starts_[gene + 1]++] = i; });
  }
}

/// Sums a random 64-bit key for each input that a cell line has, and returns those that have any.
std::span<const Index> Wiring::hash_inputs(Index term, Scratch& scratch) const {
  std::uint64_t* hashes = scratch.hashes.data();
  Index* altered = scratch.altered.data();
  std::size_t count = 0;
  const auto add = [&](Index cell, std::uint64_t key) {
    altered[count] = cell;
    count += hashes[cell] == 0 ? 1 : 0;
    hashes[cell] += key;
  };
  for (const Index gene : ontology_.annotations[term]) {
    const std::uint64_t key = Random(gene).next();
    for (const Index cell : carriers(gene)) add(cell, key);
  }
  for (const Index child : ontology_.children[term]) {
    const std::uint64_t first_key = (std::uint64_t{child} + 1) << 32;
    for (const Entry member : terms_[child].members) add(member.from, Random(first_key + member.to).next());
  }
  return {altered, count};
}

/// A case's mutations stay in the order of the links, so its sums do not depend on the other cell lines.
void Wiring::list_entries(Index term, Scratch& scratch) {
  const Indices& genes = ontology_.annotations[term];
  std::size_t mutations = 0;
  for (const Index gene : genes) mutations += carriers(gene).size();
  scratch.entries.resize(std::max({scratch.entries.size(), mutations + 1, cells_ + 1}));
  Entry* const first = scratch.entries.data();
  Entry* end = first;
  const auto add = [&end, places = scratch.places.data()](Index cell, std::size_t from) {
    *end = entry(places[cell], from);
    end += places[cell] != repeated ? 1 : 0;
  };
  for (std::size_t link = 0; link < genes.size(); ++link) {
    for (const Index cell : carriers(genes[link])) add(cell, link);
  }
  terms_[term].mutations.assign(first, end);
  for (Block& block : std::span(blocks_).subspan(terms_[term].first_block, terms_[term].blocks)) {
    end = first;
    for (const Entry member : terms_[block.child].members) add(member.from, member.to);
    block.entries.assign(first, end);
  }
}

void Wiring::find_cases(TermRange range, Scratch& scratch) {
  scratch.hashes.resize(cells_);
  scratch.places.resize(cells_);
  scratch.altered.resize(cells_ + 1);
  for (Index t = range.first; t < range.end; ++t) {
    if (t + 1 == terms_.size()) {
      std::iota(scratch.places.begin(), scratch.places.end(), 0);
      terms_[t].cases = padded(cells_);
    } else {
      const std::span<const Index> altered = hash_inputs(t, scratch);
      terms_[t].cases = padded(group_equals(altered, scratch, terms_[t].members));
      for (const Index cell : altered) scratch.hashes[cell] = 0;
    }
    list_entries(t, scratch);
  }
}

std::size_t Wiring::number_cases() {
  std::size_t cases = 0;
  for (Term& term : terms_) term.first_case = std::exchange(cases, cases + term.cases);
  return cases;
}

Indices Wiring::cases_of(std::size_t term) const {
  if (term + 1 == terms_.size()) return all_indices(cells_);
  Indices cases(cells_);
  for (const Entry member : terms_[term].members) cases[member.from] = member.to;
  return cases;
}

}  // namespace oncoloom::compute
