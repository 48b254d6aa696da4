#pragma once

#include <array>
#include <span>
#include <vector>

#include "oncoloom/loa/modules.hpp"

namespace oncoloom::loa {

/// A row of bits over one half's samples.
using Active = std::vector<Word>;
/// Active by case, for each stratum.
using Tables = std::vector<stats::TwoByTwo>;

/// Over all strata, and without a p.
[[nodiscard]] Association count_active(const Tables& tables);

/// Samples that are tested together, as a stretch of each variant's row that is quick to count: cases before
/// controls, each by stratum, and every such cell starting on a word of its own.
class Half {
 public:
  /// `cells` lists samples: the cases of each stratum, and then the controls of each. They are appended to
  /// `layout`, which is for a CarrierReader.
  Half(const std::vector<Indices>& cells, Indices& layout);

  [[nodiscard]] std::size_t samples() const { return samples_; }
  [[nodiscard]] std::size_t words() const { return words_; }
  /// The first words hold the cases.
  [[nodiscard]] std::size_t case_words() const { return bounds_[sizes_.size() / 2]; }
  [[nodiscard]] std::span<const Word> of(const BitMatrix& carriers, Index row) const {
    return carriers.row(row).subspan(first_word_, words_);
  }

  /// Which samples carry more than `threshold` of the rows.
  [[nodiscard]] Active more_than(const BitMatrix& carriers, std::span<const Index> rows,
                                 std::size_t threshold) const;
  /// Which samples carry more than half of them.
  [[nodiscard]] Active majority(const BitMatrix& carriers, std::span<const Index> rows) const {
    return more_than(carriers, rows, rows.size() / 2);
  }
  /// Which samples are active for a module. Its second block, if it has one, starts at `second`.
  /// `mean_load` is how many of the rows a sample carries on average, rounded down.
  [[nodiscard]] Active active(const BitMatrix& carriers, Approach approach, std::span<const Index> rows,
                              std::size_t second, std::size_t mean_load) const;

  /// Of the samples that are in both `a` and `b`.
  void tabulate(std::span<const Word> a, std::span<const Word> b, Tables& tables) const;

 private:
  Indices sizes_;
  Indices bounds_{0};  ///< Of the cells, in words.
  std::size_t first_word_;
  std::size_t words_ = 0;
  std::size_t samples_ = 0;
};

/// The participants by class and stratum, as Half takes them.
[[nodiscard]] std::vector<Indices> cells_of(const Participants& participants);

/// The training half, which starts the layout, and the test half: split within each class and stratum.
[[nodiscard]] std::array<Half, 2> split_in_halves(const Participants& participants, Split split,
                                                  Random random, Indices& layout);

}  // namespace oncoloom::loa
