#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/io/source.hpp"

namespace oncoloom::cevae {

/// Each sample's mutation burden: a count, or a rate such as mutations a megabase.
struct Burden : Labels {
  std::vector<double> values;
};

/// What an analysis reads. Samples are matched by id.
struct Inputs {
  BinaryTable mutations;  ///< The treatments. Each has the others as proxies.
  Table<double> outcomes;
  std::optional<Burden> burden;
  std::optional<Sheet> covariates;  ///< Without missing values.
  std::optional<Sheet> proxies;     ///< Further ones, of any type; likewise.
};

/// The number of genes mutated in each sample.
[[nodiscard]] Burden count_burden(const BinaryTable& mutations, Monitor& monitor);

/// A MAF, which is counted, or a table. An empty `column` takes its only one, or one with a usual name.
[[nodiscard]] Burden read_burden(const io::Source& source, const std::string& column, Monitor& monitor);

/// The parts that a table's columns play. In `proxies` and `ignore`, a final * stands for any ending.
struct Roles {
  /// A column of 0 and 1, true and false, or yes and no; or COLUMN=VALUE, which sets one value against the
  /// rest.
  std::string treatment;
  Names outcomes;
  Names proxies;  ///< Empty for every column that has no other part.
  Names ignore;
};

/// The inputs from any table with a row for each sample. Without `outcomes`, those come from it too.
[[nodiscard]] Inputs inputs_from_table(const Sheet& table, const Roles& roles,
                                       std::optional<Table<double>> outcomes, Monitor& monitor);

}  // namespace oncoloom::cevae
