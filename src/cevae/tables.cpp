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
  std::map<std::pair<std::string, std::string>, const Scan*> by_name;
  Names given;
  for (const auto& [name, scans] : cohorts) {
    given.push_back(lower_case(name));
    for (const Scan& scan : scans) by_name[{given.back(), lower_case(scan.outcome)}] = &scan;
  }
  const auto result_for = [&](const Cell& cell) -> const Result* {
    const auto scan = by_name.find({lower_case(cell.cohort), lower_case(cell.result.outcome)});
    if (scan == by_name.end()) return nullptr;
    const auto found = std::ranges::equal_range(scan->second->results, cell.result.gene, {}, &Result::gene);
    return found.empty() ? nullptr : &found.front();
  };
  const std::string example = key_of(published.front().cohort, published.front().result);
  std::vector<Cell> cells;
  Names other_cohorts;
  Names lacking;
  for (Cell& cell : published) {
    if (std::ranges::count(given, lower_case(cell.cohort)) == 0) {
      other_cohorts.push_back(cell.cohort);
      continue;
    }
    if (const Result* found = result_for(cell)) {
      cell.result = *found;
    } else {
      lacking.push_back(key_of(cell.cohort, cell.result));
    }
    cells.push_back(std::move(cell));
  }
  if (lacking.size() == cells.size()) {
    throw InputError(
        fmt::format("no published value has a result: the one has \"{}\", the other \"{}\"", example,
                    key_of(cohorts.front().name, cohorts.front().scans.front().results.front())),
        "cohorts, outcomes and genes match by name; --cohorts names the files");
  }
  monitor.dropped("published cohorts that were not given", distinct(other_cohorts));
  if (!lacking.empty()) monitor.note("published values without a result: " + preview(lacking));
  return cells;
}

}  // namespace oncoloom::cevae
