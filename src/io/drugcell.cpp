#include "oncoloom/io/drugcell.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

constexpr auto headerless = Records::Layout::headerless;

/// Numbers names as they first appear, and checks each only then.
class Numbering {
 public:
  explicit Numbering(Names& names) : names_(names) {}

  Index of(const Records& records, Index field) {
    key_ = records.fields()[field];
    const auto [entry, is_new] = numbers_.try_emplace(key_, names_.size());
    if (is_new) names_.push_back(records.name(field));
    return entry->second;
  }

 private:
  Names& names_;
  std::string key_;
  std::unordered_map<std::string, Index> numbers_;
};

}  // namespace

OntologyLinks read_ontology(const Source& source, Monitor& monitor) {
  Records records(
      source, [](std::string_view title) { return is_one_of(keyword(title), {"type", "kind", "relation"}); },
      monitor);
  const Indices columns =
      records.assign_columns({{"term", "parent"}, {"member", "child"}, {"type", "kind", "relation"}});
  OntologyLinks links{.source = source.name()};
  while (records.next()) {
    records.require_fields(3, R"(a term, its child or gene, and "default" or "gene")");
    const std::string kind = keyword(records.fields()[columns[2]]);
    if (kind != "default" && kind != "gene") {
      records.reject(columns[2], R"("default" for a child term or "gene" for a gene)");
    }
    (kind == "gene" ? links.genes : links.children)
        .push_back({records.name(columns[0]), records.name(columns[1])});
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
    if (!names.emplace(records.whole_number(0), records.name(1)).second) {
      records.reject(0, "an index not used before");
    }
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

Pairs read_responses(const Source& source, bool need_values, Monitor& monitor) {
  Records records(
      source, [](std::string_view title) { return names_samples(title) || keyword(title).ends_with("name"); },
      monitor);
  const Indices columns = records.assign_columns({{"cell", "cellline", "celllinename", "sample"},
                                                  {"drug", "drugname", "compound", "smiles"},
                                                  {"response", "auc"}});
  Pairs pairs{.source = source.name()};
  Numbering cells(pairs.cell_names);
  Numbering drugs(pairs.drug_names);
  while (records.next()) {
    records.require_fields(std::max(columns[0], columns[1]) + 1, "a cell line and a drug");
    pairs.cells.push_back(cells.of(records, columns[0]));
    pairs.drugs.push_back(drugs.of(records, columns[1]));
    pairs.lines.push_back(static_cast<Index>(records.line()));
    if (!need_values) continue;
    records.require_fields(3, "a cell line, a drug and a response; write NA for a missing one");
    const double value = records.number(columns[2]);
    if (std::abs(value) > 1e30) records.reject(columns[2], "a response below 1e30");
    // Without a header, nothing else shows that a comma has cut the number in two.
    if (records.header().empty() && records.separator() == ',' && records.fields().size() > 3 &&
        records.try_number(3) && records.fields()[2].find('.') == std::string_view::npos) {
      records.reject(3, "the end of the row",
                     "this looks like a decimal comma; export again with decimal points");
    }
    pairs.responses.push_back(static_cast<float>(value));
  }
  if (pairs.cells.empty()) throw InputError(source.name() + ": the file has no rows");
  if (need_values && !records.header().empty()) {
    monitor.note(fmt::format("{}: the response is {}", source.name(), records.header()[columns[2]]));
  }
  return pairs;
}

}  // namespace oncoloom::io
