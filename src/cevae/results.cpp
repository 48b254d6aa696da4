#include "oncoloom/cevae/results.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <tuple>

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/ranking.hpp"

namespace oncoloom::cevae {
namespace {

/// The column with the first of `names` that there is.
Index required_column(const io::Records& records, const Names& names, const std::string& hint) {
  for (const auto& name : names) {
    if (const Index col = records.find_column(keyword(name)); col != absent) return col;
  }
  records.reject_row(
      fmt::format("expected a column {}, found {}", names.front(), preview(records.header(), 6)), hint);
}

struct Field {
  const char* name;
  double Result::* member;
  bool required = false;
  bool is_probability = false;
};
constexpr std::array<Field, 11> fields{{{"carriers", &Result::carriers, true},
                                        {"cevae", &Result::cevae, true},
                                        {"cevae_seed_sd", &Result::cevae_seed_sd},
                                        {"difference", &Result::difference},
                                        {"effect", &Result::effect, true},
                                        {"se", &Result::se},
                                        {"ci_low", &Result::ci_low},
                                        {"ci_high", &Result::ci_high},
                                        {"p", &Result::p, true, true},
                                        {"q", &Result::q, true, true},
                                        {"mann_whitney_p", &Result::mann_whitney_p, false, true}}};

struct Row : Result {
  std::size_t line = 0;
};

Scan scan_of(std::vector<const Row*>& rows, const std::string& source) {
  std::ranges::stable_sort(rows, {}, &Row::gene);
  if (const auto twice = std::ranges::adjacent_find(rows, {}, &Row::gene); twice != rows.end()) {
    throw InputError(fmt::format("{}:{}: {} for {} is also on line {}", source, twice[1]->line,
                                 twice[0]->gene, twice[0]->outcome, twice[0]->line),
                     "give one scan at a time");
  }
  Scan scan{rows.front()->outcome};
  scan.results.reserve(rows.size());
  for (const Result* row : rows) scan.results.push_back(*row);
  return scan;
}

}  // namespace

Indices Scan::top(std::size_t most, double (*score)(const Result&)) const {
  std::vector<double> scores;
  for (const Result& result : results) scores.push_back(score(result));
  return largest(scores, most);
}

std::vector<Scan> read_scans(const io::Source& source, Monitor& monitor) {
  io::Records records(source, io::Records::Layout::table, monitor);
  const std::string hint = "this must be the main table of oncoloom-cevae estimate";
  const Index outcome = required_column(records, {"outcome"}, hint);
  const Index gene = required_column(records, {"gene"}, hint);
  Indices columns;
  for (const Field& field : fields) {
    columns.push_back(field.required ? required_column(records, {field.name}, hint)
                                     : records.find_column(keyword(field.name)));
  }
  const auto parts = records.in_parts([&](io::Records& part) {
    std::vector<Row> rows;
    rows.reserve(part.most_rows());
    while (part.next()) {
      Row& row = rows.emplace_back(Row{{part.name(outcome), part.name(gene)}, part.line()});
      for (std::size_t f = 0; f < fields.size(); ++f) {
        if (columns[f] == absent) continue;
        const double value = row.*fields[f].member = part.number(columns[f]);
        if (fields[f].is_probability && (value < 0 || value > 1)) part.reject(columns[f], "0 to 1", hint);
      }
    }
    return rows;
  });
  std::map<std::string_view, std::vector<const Row*>> by_outcome;
  auto last = by_outcome.end();
  for (const Row& row : std::views::join(parts)) {
    if (last == by_outcome.end() || last->first != row.outcome)
      last = by_outcome.try_emplace(row.outcome).first;
    last->second.push_back(&row);
  }
  if (by_outcome.empty()) throw InputError(source.name() + ": the file has a header but no rows");
  std::vector<Scan> scans;
  for (auto& [name, rows] : by_outcome) scans.push_back(scan_of(rows, source.name()));
  return scans;
}

std::vector<Cell> read_published(const io::Source& source, Monitor& monitor) {
  io::Records records(source, io::Records::Layout::table, monitor);
  const std::string hint = "published values need the columns cohort, outcome, gene, ate and sd";
  const Index cohort = required_column(records, {"cohort", "cancer"}, hint);
  const Index outcome = required_column(records, {"outcome", "process"}, hint);
  const Index gene = required_column(records, {"gene"}, hint);
  const Index ate = required_column(records, {"ate", "effect"}, hint);
  const Index sd = required_column(records, {"sd"}, hint);
  io::UniqueIds seen;
  std::vector<Cell> cells;
  while (records.next()) {
    const Cell& cell = cells.emplace_back(Cell{records.name(cohort),
                                               {records.name(outcome), records.name(gene)},
                                               records.number(ate),
                                               records.number(sd)});
    seen.add(fmt::format("{} for {} in {}", cell.result.gene, cell.result.outcome, cell.cohort), records);
  }
  if (cells.empty()) throw InputError(source.name() + ": the file has a header but no rows");
  std::ranges::sort(cells, {}, [](const Cell& cell) {
    return std::tie(cell.result.outcome, cell.cohort, cell.result.gene);
  });
  return cells;
}

}  // namespace oncoloom::cevae
