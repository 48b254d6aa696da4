#include "loa/halves.hpp"

#include <algorithm>

namespace oncoloom::loa {

Association count_active(const Tables& tables) {
  Association counts{.p = not_available};
  for (const stats::TwoByTwo& stratum : tables) {
    counts.active_cases += stratum.a;
    counts.active_controls += stratum.c;
  }
  return counts;
}

Half::Half(const std::vector<Indices>& cells, Indices& layout) : first_word_(layout.size() / word_bits) {
  for (const Indices& cell : cells) {
    const auto start = layout.insert_range(layout.end(), cell);
    std::sort(start, layout.end());
    layout.resize(words_for(layout.size()) * word_bits, absent);
    sizes_.push_back(static_cast<Index>(cell.size()));
    bounds_.push_back(static_cast<Index>(layout.size() / word_bits - first_word_));
    samples_ += cell.size();
  }
  layout.resize(compute::padded_bits(layout.size()), absent);
  words_ = layout.size() / word_bits - first_word_;
}

Active Half::more_than(const BitMatrix& carriers, std::span<const Index> rows, std::size_t threshold) const {
  if (rows.size() == 1 && threshold == 0) return {of(carriers, rows[0]).begin(), of(carriers, rows[0]).end()};
  Active above(words_);
  compute::more_than(carriers, rows, threshold, first_word_, above);
  return above;
}

Active Half::active(const BitMatrix& carriers, Approach approach, std::span<const Index> rows,
                    std::size_t second, std::size_t mean_load) const {
  // A single variant's carriers count as active even where everyone carries it.
  if (approach == Approach::ctrl_inv) return more_than(carriers, rows, 0);
  if (approach != Approach::blocks) return more_than(carriers, rows, mean_load);
  Active both = majority(carriers, rows.first(second));
  if (second < rows.size()) {
    std::ranges::transform(both, majority(carriers, rows.subspan(second)), both.begin(), std::bit_and());
  }
  return both;
}

void Half::tabulate(std::span<const Word> a, std::span<const Word> b, Tables& tables) const {
  const std::size_t strata = sizes_.size() / 2;
  thread_local Indices counts;
  counts.resize(sizes_.size());
  compute::count_by_cell(a, b, bounds_, counts);
  tables.resize(strata);
  for (std::size_t s = 0; s < strata; ++s) {
    tables[s] = {counts[s], sizes_[s] - counts[s], counts[strata + s],
                 sizes_[strata + s] - counts[strata + s]};
  }
}

std::vector<Indices> cells_of(const Participants& participants) {
  const std::size_t strata = participants.stratum_names.size();
  std::vector<Indices> cells(2 * strata);
  for (std::size_t i = 0; i < participants.columns.size(); ++i) {
    cells[(participants.is_case[i] ? 0 : strata) + participants.strata[i]].push_back(participants.columns[i]);
  }
  return cells;
}

std::array<Half, 2> split_in_halves(const Participants& participants, Split split, Random random,
                                    Indices& layout) {
  std::vector<Indices> cells = cells_of(participants);
  std::vector<Indices> training(cells.size());
  std::vector<Indices> test(cells.size());
  for (std::size_t c = 0; c < cells.size(); ++c) {
    if (split == Split::random) {
      random.shuffle(cells[c]);
    } else {
      std::ranges::sort(cells[c]);
    }
    for (std::size_t i = 0; i < cells[c].size(); ++i) {
      (i % 2 == 1 ? training : test)[c].push_back(cells[c][i]);
    }
  }
  return {Half(training, layout), Half(test, layout)};
}

}  // namespace oncoloom::loa
