#pragma once

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/names.hpp"
#include "oncoloom/io/source.hpp"

namespace oncoloom::io {

/// Directed edges between named nodes.
struct EdgeList {
  std::string source;
  Names from;
  Names to;
};

/// The columns titled "from" and "to" (or source and target, or parent and child), or else the first two.
[[nodiscard]] EdgeList read_edges(const Source& source, Monitor& monitor);

}  // namespace oncoloom::io
