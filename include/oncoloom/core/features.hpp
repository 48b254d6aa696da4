#pragma once

#include <cmath>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"

/// The rules for features' names. None depends on the order of a file.
namespace oncoloom {

/// For each of `wanted`, its position in `have`, or `absent`; no position is given twice.
/// Names match as written; failing that, without an Ensembl version and as R's make.names() writes them,
/// where that is one-to-one.
[[nodiscard]] Indices match_features(const Names& have, const Names& wanted);

/// The names of `wanted` for which `positions` has none.
[[nodiscard]] Names unmatched(const Names& wanted, const Indices& positions);

/// The sets that have a gene among some features, and where those genes are.
struct SetMembers {
  Names names;
  std::vector<Indices> positions;  ///< For each set, in the order of its genes' names.
};
/// Reports the other sets, and throws InputError if that is all of them. `where` names the features.
[[nodiscard]] SetMembers match_sets(const Names& features, const std::vector<GeneSet>& sets,
                                    const std::string& where, Monitor& monitor);

/// An Ensembl id without its version. The _PAR_Y copies keep their suffix, and so stay distinct.
[[nodiscard]] std::string without_version(std::string_view id);

/// Leaves one column for a name that has several. Where all their values are 0, 1 or missing, a 1 in any
/// is a 1. Otherwise the column with the largest sum of absolute values stays.
template <class T>
void merge_repeats(Table<T>& table, Monitor& monitor);
void merge_repeats(BinaryTable& table, Monitor& monitor);
/// Keeps every column, but puts those of one name in order of that sum.
void sort_repeats(Table<double>& table, Monitor& monitor);

/// Throws InputError, naming the cell, for the first value that is not missing and that `accepts` refuses.
void require_values(const Table<double>& table, bool (*accepts)(double), std::string_view expected,
                    const std::string& hint);
void require_not_negative(const Table<double>& table, const std::string& hint);

template <class T>
[[nodiscard]] Table<T> as_numbers(const BinaryTable& table);

/// Whether every value is 0, 1 or missing.
template <class T>
[[nodiscard]] bool is_binary(std::span<const T> values) {
  return std::ranges::all_of(values, [](T value) { return value == 0 || value == 1 || std::isnan(value); });
}

}  // namespace oncoloom
