#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "oncoloom/cevae/results.hpp"
#include "oncoloom/core/features.hpp"

namespace oncoloom::cevae {
namespace {

constexpr double alpha = 0.05;

/// `ranked` holds every gene that could have been chosen, best first.
Hits describe(const Scan& scan, const std::string& selection, const Indices& ranked, std::size_t chosen,
              const Indices& driver_of) {
  Hits hits{scan.outcome, selection, ranked.size()};
  stats::TwoByTwo table;
  for (std::size_t r = 0; r < ranked.size(); ++r) {
    const Result& result = scan.results[ranked[r]];
    const bool is_driver = !driver_of.empty() && driver_of[ranked[r]] != absent;
    if (r >= chosen) {
      ++(is_driver ? table.c : table.d);
      continue;
    }
    ++(is_driver ? table.a : table.b);
    hits.genes.push_back(result.gene);
    hits.mann_whitney += result.mann_whitney_p < alpha ? 1 : 0;
    if (is_driver) hits.drivers.push_back(result.gene);
  }
  if (driver_of.empty() || hits.genes.empty()) return hits;
  hits.expected =
      static_cast<double>(hits.genes.size()) * (table.a + table.c) / static_cast<double>(ranked.size());
  hits.odds_ratio = stats::odds_ratio({&table, 1});
  hits.p = stats::exact_upper_tail({&table, 1});
  return hits;
}

}  // namespace

std::vector<Hits> find_hits(const std::vector<Scan>& scans, const Names& drivers, std::size_t top,
                            Monitor& monitor) {
  std::unordered_set<std::string_view> seen;
  for (const Scan& scan : scans) {
    for (const Result& result : scan.results) seen.insert(result.gene);
  }
  const Names genes = distinct(Names(seen.begin(), seen.end()));
  const Indices positions = match_features(drivers, genes);
  const Names known =
      pick(genes, indices_where(genes.size(), [&](Index g) { return positions[g] != absent; }));
  if (!drivers.empty() && known.empty()) {
    monitor.warn(
        fmt::format("no gene of the scan ({}) is among the drivers ({})", preview(genes), preview(drivers)));
  }
  const NameIndex index(known);
  std::vector<Hits> all;
  for (const Scan& scan : scans) {
    Indices driver_of;
    if (!drivers.empty()) {
      for (const Result& result : scan.results) driver_of.push_back(index.find(result.gene));
    }
    const auto add = [&](const std::string& selection, std::size_t chosen, double (*score)(const Result&)) {
      const Indices ranked = scan.top(scan.results.size(), score);
      if (!ranked.empty()) all.push_back(describe(scan, selection, ranked, chosen, driver_of));
    };
    const auto by_p = [](const Result& result) { return -result.p; };
    add("significant",
        std::ranges::count_if(scan.results, [](const Result& result) { return result.q < alpha; }), by_p);
    add("top_p", top, by_p);
    // Among networks fitted only for the smallest p, the largest would be no choice of CEVAE's own.
    const auto lacks_network = [](const Result& result) {
      return std::isnan(result.cevae) && !std::isnan(result.effect);
    };
    if (std::ranges::none_of(scan.results, lacks_network)) {
      add("top_cevae", top, [](const Result& result) { return result.cevae; });
    }
    add("most_mutated", top, [](const Result& result) { return result.carriers; });
  }
  return all;
}

}  // namespace oncoloom::cevae
