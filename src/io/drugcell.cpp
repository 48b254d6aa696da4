#include "oncoloom/io/drugcell.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

constexpr auto headerless = Records::Layout::headerless;

}  // namespace

OntologyLinks read_ontology(const Source& source, Monitor& monitor) {
  Records records(source, headerless, monitor);
  OntologyLinks links{.source = source.name()};
  for (bool first = true; records.next(); first = false) {
    records.require_fields(3, "a term, its child or gene, and \"default\" or \"gene\"");
    const std::string kind = keyword(records.fields()[2]);
    if (kind == "default" || kind == "gene") {
      (kind == "gene" ? links.genes : links.children).push_back({records.name(0), records.name(1)});
    } else if (!first || (kind != "type" && kind != "kind" && kind != "relation")) {
      records.reject(2, "\"default\" for a child term or \"gene\" for a gene");
    }
  }
  return links;
}

Names read_index(const Source& source, Monitor& monitor) {
  Records records(source, headerless, monitor);
  std::map<std::int64_t, std::string> names;
  UniqueIds seen;
  for (bool first = true; records.next(); first = false) {
    records.require_fields(2, "an index and a name");
    if (first && !records.try_number(0)) continue;  // a header
    seen.add(records.name(1), records);
    if (!names.emplace(records.whole_number(0), records.name(1)).second)
      records.reject(0, "an index not used before");
  }
  Names in_order;
  for (auto& [index, name] : names) {
    if (index != std::ssize(in_order)) break;
    in_order.push_back(std::move(name));
  }
  if (in_order.size() < names.size() || names.empty()) {
    throw InputError(fmt::format("{}: no line has the index {}", source.name(), in_order.size()),
                     "indices start at 0 and leave no gaps");
  }
  return in_order;
}

Names bit_names(std::size_t count) {
  Names names;
  for (std::size_t i = 0; i < count; ++i) names.push_back(std::to_string(i));
  return names;
}

BinaryTable read_indexed_bits(const Source& source, Names rows, std::optional<Names> columns,
                              Monitor& monitor) {
  Records records(source, headerless, monitor);
  const std::string hint =
      "rows and columns are matched to the index files by position, so they must belong together";
  std::vector<Word> words;
  std::size_t count = 0;
  for (; records.next(); ++count) {
    const std::size_t found = records.fields().size();
    if (!columns) columns = bit_names(found);
    if (found != columns->size()) {
      records.reject_row(fmt::format("column {}: expected {} values, found {}",
                                     std::min(found, columns->size()) + 1, columns->size(), found),
                         hint);
    }
    records.append_bits(all_indices(found), words);
  }
  if (count != rows.size() || !columns) {
    throw InputError(fmt::format("{}: expected {} rows, found {}", source.name(), rows.size(), count), hint);
  }
  BinaryTable table{{source.name(), std::move(rows), *std::move(columns)}};
  table.values = BitMatrix(count, table.features.size(), words);
  monitor.note(fmt::format("{}: {} rows x {} columns, named by the index files", table.source, count,
                           table.features.size()));
  return table;
}

Responses read_responses(const Source& source, bool need_values, Monitor& monitor) {
  Records records(source, headerless, monitor);
  Responses responses{.source = source.name()};
  std::size_t cell_column = 0;
  for (bool first = true; records.next(); first = false) {
    records.require_fields(2, "a cell line and a drug");
    const auto titled = [&](std::size_t i, std::string_view word) {
      return keyword(records.fields()[i]).starts_with(word);
    };
    const auto is_title = [&](std::size_t i) {
      return names_samples(records.fields()[i]) || keyword(records.fields()[i]) == "compound" ||
             keyword(records.fields()[i]).ends_with("name");
    };
    if (first && (is_title(0) || is_title(1))) {
      cell_column = titled(1, "cell") || titled(1, "sample") ? 1 : 0;
      continue;
    }
    responses.cells.push_back(records.name(cell_column));
    responses.drugs.push_back(records.name(1 - cell_column));
    responses.lines.push_back(records.line());
    if (!need_values) continue;
    records.require_fields(3, "a cell line, a drug and a response; write NA for a missing one");
    const double value = records.number(2);
    if (std::abs(value) > 1e30) records.reject(2, "a response below 1e30");
    if (records.fields().size() > 3 && records.separator() == ',' && records.try_number(3) &&
        records.fields()[2].find('.') == std::string_view::npos) {
      records.reject(3, "the end of the row",
                     "this looks like a decimal comma; export again with decimal points");
    }
    responses.values.push_back(static_cast<float>(value));
  }
  if (responses.cells.empty()) throw InputError(source.name() + ": the file has no rows");
  return responses;
}

}  // namespace oncoloom::io
