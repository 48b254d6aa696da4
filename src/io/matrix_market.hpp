#pragma once

#include "oncoloom/core/table.hpp"
#include "oncoloom/io/source.hpp"

namespace oncoloom::io {

[[nodiscard]] bool is_matrix_market(const Source& source);

/// A coordinate matrix of features x samples, named by the features (or genes) and barcodes files beside
/// it, as Cell Ranger writes them.
template <class T>
[[nodiscard]] Table<T> read_matrix_market(const Source& source);

}  // namespace oncoloom::io
