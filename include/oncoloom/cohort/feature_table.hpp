#pragma once

#include <functional>
#include <span>
#include <string>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"

namespace oncoloom::cohort {

/// Takes a feature, and a copy of its values that it may change. Any thread may call it.
using UseFeature = std::function<void(Index, std::span<double>)>;

/// Calls `use` for each column of `values`, with those of `rows`, on `at_once` threads at most.
void for_each_column(const Matrix<double>& values, std::span<const Index> rows, const UseFeature& use,
                     std::size_t at_once = SIZE_MAX);

/// Moves the values that are not missing to the front, in their order, and returns them.
[[nodiscard]] std::span<double> keep_present(std::span<double> values);
/// The positions of those values.
[[nodiscard]] Indices where_present(std::span<const double> values);

/// Features x samples.
struct FeatureBits {
  BitMatrix ones;
  BitMatrix known;
};

/// A table that is tested a feature at a time. A MAF's stays as bits, in a 64th of the memory of numbers.
class FeatureTable : public Labels {
 public:
  FeatureTable() = default;
  explicit FeatureTable(Table<double> table);
  explicit FeatureTable(const BinaryTable& table);

  [[nodiscard]] FeatureTable select(const Indices& columns) const;
  [[nodiscard]] std::vector<double> values(Index feature, std::span<const Index> rows) const;
  /// As for_each_column(), with `rows` distinct. Reports its progress.
  void for_each(std::span<const Index> rows, Monitor& monitor, const UseFeature& use,
                std::size_t at_once = SIZE_MAX) const;

  /// Whether every value is 0, 1 or missing.
  [[nodiscard]] bool is_binary() const;
  /// Throws InputError, naming a cell, unless that is so.
  [[nodiscard]] FeatureBits bits(const std::string& hint = {}) const;

 private:
  [[nodiscard]] bool has_bits() const { return bits_.rows() > 0; }

  Matrix<double> numbers_;  ///< Samples x features, or
  BitMatrix bits_;          ///< features x samples.
};

}  // namespace oncoloom::cohort
