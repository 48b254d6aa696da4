#pragma once

#include <span>
#include <string>
#include <vector>

#include "oncoloom/core/archive.hpp"
#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"

namespace oncoloom {

/// Turns a sheet of covariates into numbers: a standardised column for each numeric covariate, and
/// a 0/1 column for each level of a categorical one.
class Covariates {
 public:
  static constexpr std::size_t max_levels = 100;

  Covariates() = default;
  /// Takes the levels from all of `rows`, and the scaling from `training` alone.
  /// Throws InputError for a column that mixes numbers with text, or has more than max_levels.
  Covariates(const Sheet& sheet, std::span<const Index> rows, std::span<const Index> training);
  explicit Covariates(const Archive& model);
  void store(Archive& model) const;

  /// The covariates' own names, in name order.
  [[nodiscard]] Names names() const;
  /// For each encoded column, whether it is 0/1.
  [[nodiscard]] std::vector<bool> indicators() const;
  [[nodiscard]] std::size_t width() const { return indicators().size(); }

  /// rows x width(). Throws InputError for a missing value or an unknown level.
  [[nodiscard]] Matrix<double> encode(const Sheet& sheet, std::span<const Index> rows) const;

 private:
  struct Covariate {
    std::string name;
    Names levels;  ///< Empty if numeric.
    double mean = 0;
    double sd = 1;
  };
  std::vector<Covariate> covariates_;
};

/// `sheet` without the samples that lack a value, which are reported.
[[nodiscard]] Sheet complete_cases(const Sheet& sheet, Monitor& monitor);

}  // namespace oncoloom
