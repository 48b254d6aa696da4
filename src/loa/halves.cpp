#include "oncoloom/loa/halves.hpp"

#include <algorithm>

#include "oncoloom/compute/host.hpp"

namespace oncoloom::loa {

Half::Half(const std::vector<Indices>& cells, std::size_t all_columns)
    : places_(all_columns, absent), mask_(words_for(all_columns)) {
  for (const Indices& cell : cells) {
    for (Index i = 0; i < cell.size(); ++i) {
      places_[cell[i]] = static_cast<Index>(first_words_.back() * word_bits + i);
      set_bit(mask_, cell[i]);
    }
    sizes_.push_back(static_cast<Index>(cell.size()));
    first_words_.push_back(static_cast<Index>(first_words_.back() + words_for(cell.size())));
    samples_ += cell.size();
  }
}

BitMatrix Half::arrange(const BitMatrix& carriers) const {
  BitMatrix arranged(carriers.rows(), first_words_.back() * word_bits);
  std::vector<Word> own(mask_.size());
  for (std::size_t v = 0; v < carriers.rows(); ++v) {
    std::ranges::transform(carriers.row(v), mask_, own.begin(), std::bit_and());
    const std::span<Word> row = arranged.row(v);
    for_each_one(own, [&](Index column) { set_bit(row, places_[column]); });
  }
  return arranged;
}

std::vector<Word> Half::active(const BitMatrix& arranged, std::span<const Index> members) const {
  Indices loads(arranged.cols());
  std::size_t total = 0;
  for (const Index v : members) {
    compute::add_bits(arranged.row(v), loads);
    total += compute::count_ones(arranged.row(v));
  }
  const std::size_t mean_rounded_down = total / samples_;
  std::vector<Word> above(first_words_.back());
  for (std::size_t i = 0; i < loads.size(); ++i) {
    above[i / word_bits] |= Word{loads[i] > mean_rounded_down} << (i % word_bits);
  }
  return above;
}

std::vector<stats::TwoByTwo> Half::tabulate(std::span<const Word> active) const {
  const std::size_t strata = sizes_.size() / 2;
  const auto count = [&](std::size_t cell) {
    return compute::count_ones(
        active.subspan(first_words_[cell], first_words_[cell + 1] - first_words_[cell]));
  };
  std::vector<stats::TwoByTwo> tables(strata);
  for (std::size_t s = 0; s < strata; ++s) {
    const Index cases = count(s);
    const Index controls = count(strata + s);
    tables[s] = {cases, sizes_[s] - cases, controls, sizes_[strata + s] - controls};
  }
  return tables;
}

std::array<Half, 2> split_in_halves(const Participants& participants, std::size_t all_columns, Split split,
                                    Random random) {
  const std::size_t strata = std::ranges::max(participants.strata) + 1;
  std::vector<Indices> cells(2 * strata);
  for (std::size_t i = 0; i < participants.columns.size(); ++i) {
    cells[(participants.is_case[i] ? 0 : strata) + participants.strata[i]].push_back(participants.columns[i]);
  }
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
  return {Half(training, all_columns), Half(test, all_columns)};
}

}  // namespace oncoloom::loa
