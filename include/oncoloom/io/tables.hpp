#pragma once

#include <optional>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/io/source.hpp"

/// Readers of labelled tables. All throw InputError with the file, line and column of a fault.
/// docs/formats.md describes what they accept.
namespace oncoloom::io {

enum class SamplesIn : unsigned char { rows, columns };

/// What is known, from outside a file, about which way round it is.
struct Hints {
  std::optional<SamplesIn> samples_in;  ///< The user's word, which settles it.
  Names samples;                        ///< Ids that another input may have as samples.
  Names features;                       ///< Ids that a model or a gene set has as features.
  bool keep_repeats = false;  ///< Leave repeated features of a numeric matrix for the caller to merge.
};

/// A numeric matrix or a MAF, turned so that samples are in rows. T is float or double.
template <class T>
[[nodiscard]] Table<T> read_table(const Source& source, const Hints& hints, Monitor& monitor);

/// A 0/1 matrix, or a MAF, whose samples get a 1 for each gene with a protein-changing call.
[[nodiscard]] BinaryTable read_binary_table(const Source& source, const Hints& hints, Monitor& monitor);

/// The ids of a matrix that may be samples, as hints for reading another: both axes, if nothing tells them
/// apart.
[[nodiscard]] Names possible_samples(const Source& source);

/// Whether a file is a matrix whose samples are its columns, and so no sheet.
[[nodiscard]] bool has_samples_in_columns(const Source& source, const Hints& hints);

/// A table with a row for each sample and columns of any type.
[[nodiscard]] Sheet read_sheet(const Source& source, Monitor& monitor);

}  // namespace oncoloom::io
