#include "oncoloom/io/edges.hpp"

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::io {

EdgeList read_edges(const Source& source, Monitor& monitor) {
  Records records(
      source, [](std::string_view title) { return is_one_of(keyword(title), {"from", "source", "parent"}); },
      monitor);
  const Indices columns = records.assign_columns({{"from", "source", "parent"}, {"to", "target", "child"}});
  EdgeList edges{.source = source.name()};
  while (records.next()) {
    records.require_fields(std::ranges::max(columns) + 1, "the two ends of an edge");
    edges.from.push_back(records.name(columns[0]));
    edges.to.push_back(records.name(columns[1]));
  }
  if (edges.from.empty()) throw InputError(source.name() + ": has a header but no edges");
  return edges;
}

}  // namespace oncoloom::io
