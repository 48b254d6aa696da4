#pragma once

#include <variant>
#include <vector>

#include "oncoloom/core/join.hpp"
#include "oncoloom/io/text_table.hpp"

namespace oncoloom::cohort {

using AnyTable = std::variant<io::TextTable, Table<double>, BinaryTable>;

[[nodiscard]] const Labels& labels_of(const AnyTable& table);

struct Merged : Join {
  Names columns;  ///< Of all the tables in order. A name met before gets its table's number, as in "age.2".
};

/// The samples that all tables have. A sheet whose ids are titled like a column of an earlier sheet, as
/// cBioPortal's patients are in its table of samples, is looked up through that column.
[[nodiscard]] Merged merge(const std::vector<AnyTable>& tables, Monitor& monitor);

}  // namespace oncoloom::cohort
