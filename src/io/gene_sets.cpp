#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/io/annotations.hpp"
#include "oncoloom/io/ontologies.hpp"

namespace oncoloom::io {
namespace {

/// The rows of a small file, without their empty fields at the end.
std::vector<Names> read_rows(const Source& source, std::size_t most, Monitor& monitor) {
  Records records(source, Records::Layout::headerless, monitor);
  std::vector<Names> rows;
  while (rows.size() < most && records.next()) {
    Names& row = rows.emplace_back();
    for (std::size_t i = 0; i < records.fields().size(); ++i) row.push_back(records.text(i));
    while (row.size() > 1 && row.back().empty()) row.pop_back();
  }
  if (rows.empty()) throw InputError(source.name() + ": the file has no rows");
  return rows;
}

/// The words after `key` in a cBioPortal file of "key: value" lines; none if it is not such a file.
Names words_after(const Source& source, std::string_view key) {
  Lines lines(source);
  Splitter splitter;
  while (const auto line = lines.next()) {
    splitter.split(*line, whitespace);
    if (splitter.fields[0] == key) return {splitter.fields.begin() + 1, splitter.fields.end()};
    if (!line->empty() && !splitter.fields[0].ends_with(':')) break;
  }
  return {};
}

Index find_title(const Names& header, Listing listing) {
  if (listing == Listing::samples) return find_sample_column(header);
  const auto found = std::ranges::find_if(header, names_features);
  return found == header.end() ? absent : static_cast<Index>(found - header.begin());
}

/// A first line that names a column may yet be a title, above a header that does not.
Index require_title(const Records& records, Listing listing) {
  const Index column = find_title(records.header(), listing);
  if (column == absent) {
    records.reject_row(fmt::format("expected a column titled \"{}\", found {}",
                                   listing == Listing::samples ? "sample" : "gene",
                                   preview(records.header())));
  }
  return column;
}

Names listed_names(const Source& source, Listing listing, Monitor& monitor) {
  if (Names names = words_after(source, listing == Listing::samples ? "case_list_ids:" : "gene_list:");
      !names.empty()) {
    return names;
  }
  const std::vector<Names> top = read_rows(source, 2, monitor);
  const Index column = find_title(top[0], listing);
  const Listing other = listing == Listing::samples ? Listing::features : Listing::samples;
  const bool is_header =
      top.size() > 1 && top[0].size() > 2 && (top[0][0].empty() || find_title(top[0], other) == 0);
  if (column == absent && (top.size() == 1 || is_header)) {
    return {top[0].begin() + (is_header ? 1 : 0), top[0].end()};
  }

  Records records(source, column == absent ? Records::Layout::headerless : Records::Layout::table, monitor);
  const Index field = column == absent ? 0 : require_title(records, listing);
  Names names;
  while (records.next()) {
    // In a bare list, a space is part of the name.
    std::string name = records.text(field);
    for (std::size_t i = 1;
         column == absent && records.separator() == whitespace && i < records.fields().size(); ++i) {
      name.append(1, ' ').append(records.text(i));
    }
    names.push_back(std::move(name));
  }
  return names;
}

std::vector<GeneSet> sets_of_table(const Source& source, Monitor& monitor) {
  Records records(source, Records::Layout::table, monitor);
  const Index genes = require_title(records, Listing::features);
  records.require_fields(2, "a set and a gene");
  std::map<std::string, Names> members;
  while (records.next()) members[records.name(genes == 0 ? 1 : genes - 1)].push_back(records.name(genes));
  std::vector<GeneSet> sets;
  for (auto& [name, own] : members) sets.push_back({name, std::move(own)});
  return sets;
}

struct Gmt {
  std::vector<GeneSet> sets;
  Names descriptions;
};

/// Reactome gives a few pathways one name, so sets that differ only in their description add it to theirs.
Gmt read_gmt(const Source& source, Monitor& monitor) {
  Records records(source, Records::Layout::headerless, monitor);
  Gmt gmt;
  std::map<std::string, int> uses;
  std::map<std::string, UniqueIds> by_description;
  while (records.next()) {
    records.require_fields(3, "GMT: a name, a description and genes");
    GeneSet& set = gmt.sets.emplace_back(GeneSet{.name = records.name(0)});
    const std::string& description = gmt.descriptions.emplace_back(records.fields()[1]);
    by_description[description].add(set.name, records);
    ++uses[set.name];
    set.genes.reserve(records.fields().size() - 2);
    for (std::size_t i = 2; i < records.fields().size(); ++i) {
      // Reactome's older files put this label where the first gene should be.
      if (!records.fields()[i].empty() && records.fields()[i] != "Reactome Pathway") {
        set.genes.push_back(records.name(i));
      }
    }
  }
  for (std::size_t k = 0; k < gmt.sets.size(); ++k) {
    if (uses[gmt.sets[k].name] > 1) gmt.sets[k].name += " (" + gmt.descriptions[k] + ")";
  }
  return gmt;
}

}  // namespace

Names read_names(const Source& source, Listing listing, Monitor& monitor) {
  Names names = listed_names(source, listing, monitor);
  std::unordered_set<std::string> seen{""};
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  if (names.empty()) throw InputError(source.name() + ": the list is empty");
  return names;
}

std::vector<GeneSet> read_gene_sets(const Source& source, Monitor& monitor) {
  const Names panel = words_after(source, "stable_id:");
  const Names first = read_rows(source, 1, monitor).front();
  const Index genes = find_title(first, Listing::features);
  std::vector<GeneSet> sets;
  if (!panel.empty() || first.size() == 1) {
    const std::string file = std::filesystem::path(source.name()).filename();
    sets.push_back({panel.empty() ? file.substr(0, file.find('.')) : panel.front(),
                    read_names(source, Listing::features, monitor)});
  } else {
    sets = genes <= 1 && first.size() == 2 ? sets_of_table(source, monitor) : read_gmt(source, monitor).sets;
  }
  if (sets.empty()) throw InputError(source.name() + ": the file has no gene set");
  parallel_blocks(sets.size(), 256, [&](std::size_t start, std::size_t count) {
    for (GeneSet& set : std::span(sets).subspan(start, count)) {
      const bool is_tidy = std::ranges::adjacent_find(set.genes, std::greater_equal()) == set.genes.end();
      if (!is_tidy) set.genes = distinct(std::move(set.genes));
    }
  });
  return sets;
}

std::map<std::string, std::string> read_gmt_ids(const Source& source) {
  Monitor silent;
  if (read_rows(source, 1, silent).front().size() < 3) return {};
  const Gmt gmt = read_gmt(source, silent);
  std::map<std::string, std::string> names;
  for (std::size_t k = 0; k < gmt.sets.size(); ++k) {
    const auto [entry, is_new] = names.try_emplace(gmt.descriptions[k], gmt.sets[k].name);
    if (!is_new) entry->second.clear();
  }
  std::erase_if(names, [](const auto& entry) { return entry.second.empty(); });
  return names;
}

}  // namespace oncoloom::io
