#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/annotations.hpp"

namespace oncoloom::io {
namespace {

using Candidates = std::map<std::string, Names>;

/// The columns of HGNC's complete set and of its custom downloads, from the strongest claim down.
constexpr std::array<std::array<std::string_view, 2>, 5> hgnc_columns{{{"symbol", "approvedsymbol"},
                                                                       {"ensemblgeneid", "ensemblgeneid"},
                                                                       {"entrezid", "ncbigeneid"},
                                                                       {"prevsymbol", "previoussymbols"},
                                                                       {"aliassymbol", "aliassymbols"}}};

Index hgnc_column(const Records& records, std::size_t rank) {
  return std::min(records.find_column(hgnc_columns[rank][0]), records.find_column(hgnc_columns[rank][1]));
}

std::vector<Candidates> read_hgnc(Records& records) {
  Indices columns;
  for (std::size_t rank = 0; rank < hgnc_columns.size(); ++rank) {
    columns.push_back(hgnc_column(records, rank));
  }
  const Index status = records.find_column("status");
  std::vector<Candidates> ranks(columns.size());
  Splitter splitter;
  while (records.next()) {
    if (status != absent && keyword(records.fields()[status]) != "approved") continue;
    for (std::size_t rank = 0; rank < columns.size(); ++rank) {
      if (columns[rank] == absent) continue;
      std::string names = records.text(columns[rank]);
      std::ranges::replace(names, ',', '|');
      splitter.split(names, '|');
      for (const auto name : splitter.fields) {
        ranks[rank][std::string(name)].push_back(records.name(columns[0]));
      }
    }
  }
  return ranks;
}

}  // namespace

std::map<std::string, std::string> read_name_map(const Source& source, Monitor& monitor) {
  Records table(source, Records::Layout::table, monitor);
  std::vector<Candidates> ranks(1);
  if (hgnc_column(table, 0) != absent && std::min(hgnc_column(table, 3), hgnc_column(table, 4)) != absent) {
    ranks = read_hgnc(table);
  } else if (const Index file = table.find_column("filename"), sample = table.find_column("sampleid");
             std::max(file, sample) != absent) {
    while (table.next()) ranks[0][table.name(file)].push_back(table.name(sample));  // the GDC's sample sheet
  } else {
    // Any other header becomes an entry that matches nothing.
    Records records(
        source, [](std::string_view title) { return is_one_of(keyword(title), {"old", "from"}); }, monitor);
    const Indices columns = records.assign_columns({{"old", "from"}, {"new", "to"}});
    while (records.next()) {
      records.require_fields(2, "an old name and a new one");
      if (!is_missing(records.fields()[columns[1]])) {
        ranks[0][records.text(columns[0])].push_back(records.name(columns[1]));
      }
    }
  }
  std::map<std::string, std::string> map;
  for (Candidates& candidates : ranks) {
    for (auto& [name, targets] : candidates) {
      map.emplace(name, distinct(targets).size() == 1 ? targets[0] : "");
    }
  }
  std::erase_if(map, [](const auto& entry) { return entry.first.empty() || entry.second.empty(); });
  return map;
}

}  // namespace oncoloom::io
