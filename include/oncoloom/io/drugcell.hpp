#pragma once

#include <optional>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/ontology.hpp"
#include "oncoloom/core/pairs.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/io/source.hpp"

/// DrugCell's files, which have no headers.
namespace oncoloom::io {

/// Lines of "parent child default" and "term gene gene".
[[nodiscard]] OntologyLinks read_ontology(const Source& source, Monitor& monitor);

/// Lines of "index name", with indices from zero and in any order. Returns the names by index.
[[nodiscard]] Names read_index(const Source& source, Monitor& monitor);

/// Rows of 0/1 in the order of `rows`. Without `columns`, these are named by bit_names().
[[nodiscard]] BinaryTable read_indexed_bits(const Source& source, Names rows, std::optional<Names> columns,
                                            Monitor& monitor);

/// "0", "1", ...: what the bits of a fingerprint are called when its file has no header.
[[nodiscard]] Names bit_names(std::size_t count);

/// Lines of "cell drug response", with or without a header. Without `need_values`, only the names are read.
[[nodiscard]] Pairs read_responses(const Source& source, bool need_values, Monitor& monitor);

}  // namespace oncoloom::io
