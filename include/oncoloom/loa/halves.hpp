#pragma once

#include <array>
#include <span>
#include <vector>

#include "oncoloom/core/bit_matrix.hpp"
#include "oncoloom/core/random.hpp"
#include "oncoloom/stats/contingency.hpp"

namespace oncoloom::loa {

enum class Split : unsigned char {
  random,
  alternate,  ///< Every second sample in the genotype file's order trains.
};

/// The samples that take part, in id order.
struct Participants {
  Indices columns;  ///< Where each is in the genotypes.
  std::vector<bool> is_case;
  Indices strata;  ///< Numbered from zero.
};

/// One half of the samples, laid out so that counting is quick: cases before controls, each by stratum,
/// and every such cell starting on a word of its own.
class Half {
 public:
  /// `cells` lists genotype columns: the cases of each stratum, and then the controls of each.
  explicit Half(const std::vector<Indices>& cells, std::size_t all_columns);

  [[nodiscard]] std::size_t samples() const { return samples_; }
  /// The words of a row that hold cases; the rest hold controls.
  [[nodiscard]] std::size_t case_words() const { return first_words_[sizes_.size() / 2]; }

  /// Rows of variants x genotype columns, rearranged into this layout.
  [[nodiscard]] BitMatrix arrange(const BitMatrix& carriers) const;
  /// Which samples carry more of the module's variants than this half's mean.
  [[nodiscard]] std::vector<Word> active(const BitMatrix& arranged, std::span<const Index> members) const;
  /// Active by case, for each stratum.
  [[nodiscard]] std::vector<stats::TwoByTwo> tabulate(std::span<const Word> active) const;

 private:
  Indices sizes_;
  Indices first_words_{0};
  Indices places_;          ///< For each genotype column, its bit here.
  std::vector<Word> mask_;  ///< The genotype columns of this half.
  std::size_t samples_ = 0;
};

/// The training half and the test half, split within each class and stratum.
[[nodiscard]] std::array<Half, 2> split_in_halves(const Participants& participants, std::size_t all_columns,
                                                  Split split, Random random);

}  // namespace oncoloom::loa
