#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "oncoloom/cevae/results.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::cevae {

std::vector<Cell> most_mutated_cells(const std::vector<CohortScans>& cohorts, std::size_t top) {
  std::vector<Cell> cells;
  for (const auto& [name, scans] : cohorts) {
    for (const Scan& scan : scans) {
      for (const Index i : scan.top(top, [](const Result& result) { return result.carriers; })) {
        cells.push_back({name, scan.results[i]});
      }
    }
  }
  std::ranges::stable_sort(cells, {},
                           [](const Cell& cell) { return std::tie(cell.result.outcome, cell.cohort); });
  return cells;
}

std::vector<Cell> fill_cells(const std::vector<CohortScans>& cohorts, std::vector<Cell> published,
                             Monitor& monitor) {
  const auto key_of = [](const std::string& cohort, const Result& result) {
    return fmt::format("{} {} {}", lower_case(cohort), lower_case(result.outcome), result.gene);
  };
  std::map<std::string, const Result*> results;
  Names given;
  for (const auto& [name, scans] : cohorts) {
    given.push_back(lower_case(name));
    for (const Scan& scan : scans) {
      for (const Result& result : scan.results) results[key_of(name, result)] = &result;
    }
  }
  const std::string example = key_of(published.front().cohort, published.front().result);
  std::vector<Cell> cells;
  Names other_cohorts;
  Names lacking;
  for (Cell& cell : published) {
    const std::string key = key_of(cell.cohort, cell.result);
    if (std::ranges::count(given, lower_case(cell.cohort)) == 0) {
      other_cohorts.push_back(cell.cohort);
      continue;
    }
    if (const auto found = results.find(key); found != results.end()) {
      cell.result = *found->second;
    } else {
      lacking.push_back(key);
    }
    cells.push_back(std::move(cell));
  }
  if (lacking.size() == cells.size()) {
    throw InputError(fmt::format("no published value has a result: the one has \"{}\", the other \"{}\"",
                                 example, results.begin()->first),
                     "cohorts, outcomes and genes match by name; --cohorts names the files");
  }
  monitor.dropped("published cohorts that were not given", distinct(other_cohorts));
  if (!lacking.empty()) monitor.note("published values without a result: " + preview(lacking));
  return cells;
}

}  // namespace oncoloom::cevae
