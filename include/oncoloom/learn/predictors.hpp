#pragma once

#include <vector>

#include "oncoloom/core/bit_matrix.hpp"

namespace oncoloom::learn {

/// 0/1 features that many rows share: row i has those of row owners[i] of `bits`.
struct BitBlock {
  const BitMatrix* bits = nullptr;
  Indices owners;
};

/// Rows x features, for the forest and the elastic net. It refers to the matrices, which must outlive it.
class Predictors {
 public:
  /// No value may be missing.
  explicit Predictors(const Matrix<float>& dense) : dense_(&dense), cols_(dense.cols()) {}
  explicit Predictors(Matrix<float>&&) = delete;
  /// The blocks side by side, never written out: for pairs of a cell line and a drug, pass
  /// {{&genotypes, cells}, {&fingerprints, drugs}}. Each has an owner for every row.
  explicit Predictors(std::vector<BitBlock> blocks) : blocks_(std::move(blocks)) {
    for (const BitBlock& block : blocks_) cols_ += block.bits->cols();
  }

  [[nodiscard]] std::size_t rows() const { return dense_ ? dense_->rows() : blocks_.front().owners.size(); }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  /// Null if there are blocks.
  [[nodiscard]] const Matrix<float>* dense() const { return dense_; }
  [[nodiscard]] const std::vector<BitBlock>& blocks() const { return blocks_; }

  /// The block that holds a feature, and its column there.
  [[nodiscard]] std::pair<const BitBlock*, std::size_t> locate(std::size_t col) const {
    const BitBlock* block = blocks_.data();
    for (; col >= block->bits->cols(); ++block) col -= block->bits->cols();
    return {block, col};
  }
  float operator()(std::size_t row, std::size_t col) const {
    if (dense_) return (*dense_)(row, col);
    const auto [block, within] = locate(col);
    return (*block->bits)(block->owners[row], within) ? 1 : 0;
  }

 private:
  const Matrix<float>* dense_ = nullptr;
  std::vector<BitBlock> blocks_;
  std::size_t cols_ = 0;
};

/// For each row of `bits`, the columns that hold a one.
[[nodiscard]] inline std::vector<Indices> list_ones(const BitMatrix& bits) {
  std::vector<Indices> ones(bits.rows());
  for (std::size_t i = 0; i < bits.rows(); ++i)
    for_each_one(bits.row(i), [&](Index j) { ones[i].push_back(j); });
  return ones;
}

}  // namespace oncoloom::learn
