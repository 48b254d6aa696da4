#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oncoloom/core/bit_matrix.hpp"
#include "oncoloom/core/matrix.hpp"
#include "oncoloom/core/names.hpp"

namespace oncoloom {

/// The names around a table's values, each distinct.
struct Labels {
  std::string source;  ///< Where the table came from, for messages.
  Names samples;
  Names features;
  /// True for a MAF, which names only the genes that have a mutation.
  bool unlisted_are_zero = false;

  /// The position of a feature, in any letter case if that is unambiguous.
  /// Throws InputError, listing those there are, if it is absent.
  [[nodiscard]] Index column(std::string_view name) const;
};

/// Samples x features; NaN is a missing value.
template <class T>
struct Table : Labels {
  Matrix<T> values;
};

/// Samples x features, 0/1.
struct BinaryTable : Labels {
  BitMatrix values;

  /// The given rows, with the columns that a model was trained on, in its order.
  /// Throws InputError if a feature is absent, unless a MAF merely does not list it.
  [[nodiscard]] BitMatrix aligned(std::span<const Index> rows, const Names& wanted) const;
};

/// Samples x columns of text or numbers: covariates, labels, phenotypes.
struct Sheet : Labels {
  struct Column {
    Names text;                   ///< As written; empty where missing.
    std::vector<double> numbers;  ///< NaN where missing or not a number.
  };
  std::string id_title;             ///< The name of the column of ids.
  std::vector<Column> columns;      ///< One for each feature.
  std::vector<std::size_t> lines;   ///< Where each sample stands in the source.
  std::vector<std::size_t> fields;  ///< Where each column stands in the source, from 1.

  /// "file:line: column 3 (age)", to start a message about one cell.
  [[nodiscard]] std::string locate(Index row, Index col) const;
  /// The distinct values of a column in `rows`, without the missing. Throws InputError if two differ only
  /// in letter case or a final full stop, as then they are probably one category.
  [[nodiscard]] Names levels(Index col, std::span<const Index> rows) const;
};

/// A named set of genes.
struct GeneSet {
  std::string name;
  Names genes;
};

}  // namespace oncoloom
