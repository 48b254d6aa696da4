#include "oncoloom/io/edges.hpp"

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

bool names_start(std::string_view title) { return is_one_of(keyword(title), {"from", "source", "parent"}); }

/// Records takes one name above two columns of text for R's short header, and so finds no header of ours.
/// Returns whether the file has such titles, and then a header, which is left as the current row.
bool skip_titles(Records& records) {
  const auto filled = [&] {
    return std::ranges::count_if(records.fields(), [](std::string_view field) { return !field.empty(); });
  };
  if (!records.header().empty() || filled() > 1) return false;
  const std::size_t line = records.line();
  while (records.next()) {
    if (filled() == 1) continue;
    if (std::ranges::any_of(records.fields(), names_start)) return true;
    break;
  }
  throw InputError(records.source() + ":" + std::to_string(line) + ": expected the two ends of an edge",
                   "a title needs a header below it, such as from and to");
}

}  // namespace

EdgeList read_edges(const Source& source, Monitor& monitor) {
  Records records(source, names_start, monitor);
  Indices columns = records.assign_columns({{"from", "source", "parent"}, {"to", "target", "child"}});
  EdgeList edges{.source = source.name()};
  while (records.next()) {
    if (edges.from.empty() && skip_titles(records)) {
      if (!names_start(records.fields()[0])) columns = {1, 0};
      continue;
    }
    records.require_fields(std::ranges::max(columns) + 1, "the two ends of an edge");
    edges.from.push_back(records.name(columns[0]));
    edges.to.push_back(records.name(columns[1]));
  }
  if (edges.from.empty()) throw InputError(source.name() + ": has a header but no edges");
  return edges;
}

}  // namespace oncoloom::io
