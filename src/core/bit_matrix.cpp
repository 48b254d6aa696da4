#include "oncoloom/core/bit_matrix.hpp"

#include <algorithm>

namespace oncoloom {

Indices BitMatrix::column_counts() const {
  Indices counts(cols_);
  for (std::size_t i = 0; i < rows(); ++i) for_each_one(row(i), [&](Index j) { ++counts[j]; });
  return counts;
}

BitMatrix BitMatrix::select(std::span<const Index> rows, std::span<const Index> cols) const {
  Indices target(cols_, absent);
  for (Index j = 0; j < cols.size(); ++j) {
    if (cols[j] != absent) target[cols[j]] = j;
  }
  BitMatrix part(rows.size(), cols.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] == absent) continue;
    for_each_one(row(rows[i]), [&](Index j) {
      if (target[j] != absent) part.set(i, target[j]);
    });
  }
  return part;
}

BitMatrix BitMatrix::select_rows(std::span<const Index> rows) const {
  BitMatrix part(rows.size(), cols_);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] != absent) std::ranges::copy(row(rows[i]), part.row(i).begin());
  }
  return part;
}

BitMatrix BitMatrix::transposed() const {
  BitMatrix result(cols_, rows());
  for (std::size_t i = 0; i < rows(); ++i) for_each_one(row(i), [&](Index j) { result.set(j, i); });
  return result;
}

}  // namespace oncoloom
