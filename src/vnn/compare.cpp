#include "oncoloom/vnn/compare.hpp"

#include <fmt/format.h>

#include "oncoloom/core/error.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "vnn/rivals.hpp"
#include "vnn/scores.hpp"

namespace oncoloom::vnn {
namespace {

Contestant from_unit(const Archive& result, std::string name, const Data& data, const Indices& held) {
  Contestant entry{.parameters = result.number("parameters"),
                   .seconds = result.number("seconds"),
                   .genes = result.list("genes"),
                   .predicted = result.array<double>("predicted", 1, held.size()).transposed().column(0)};
  entry.score = score(std::move(name), data, held, entry.predicted);
  if (result.count("terms") > 0) entry.score.terms = result.number("terms");
  entry.score.genes = static_cast<double>(entry.genes.size());
  return entry;
}

void test_against_first(Contest& contest) {
  const std::vector<double> observed = as_doubles(contest.test.responses);
  const Indices& clusters = contest.split == Split::cells || contest.test.drug_names.size() == 1
                                ? contest.test.cells
                                : contest.test.drugs;
  const Contestant& first = contest.contestants.front();
  for (Contestant& other : contest.contestants) {
    other.score.split = contest.split;
    other.williams = stats::williams(first.score.pearson, other.score.pearson,
                                     stats::pearson(first.predicted, other.predicted), observed.size());
    other.clustered = stats::jackknife_correlations(first.predicted, other.predicted, observed, clusters);
  }
}

}  // namespace

std::string_view name_of(Rival rival) {
  constexpr std::array<std::string_view, 4> names{"drugcell", "shuffled", "elastic_net", "random_forest"};
  return names.at(static_cast<std::size_t>(rival));
}

std::vector<Contest> compare(const Inputs& inputs, const CompareOptions& options, run::Scheduler& scheduler) {
  const Screen screen = assemble(inputs, options.pruning.as_published, scheduler.monitor());
  const Data& data = screen.data;
  if (screen.bits.empty() && data.drug_names.size() > 1) {
    throw UsageError(
        fmt::format("the rivals need --fingerprints to tell {} drugs apart", data.drug_names.size()));
  }
  std::vector<std::optional<Rival>> models{std::nullopt};
  models.append_range(options.rivals);
  const auto model_name = [&](std::size_t m) {
    return std::string(models[m] ? name_of(*models[m]) : "pruned");
  };

  std::vector<Contest> contests;
  std::vector<learn::Split> rows;
  Names ids;
  for (const Split split : options.splits) {
    learn::Split divided = training_and_test(screen, split, options.pruning.holdout, scheduler);
    if (divided.held.empty()) {
      scheduler.monitor().note(fmt::format("there are too few {} to hold any out", name_of(split)));
      continue;
    }
    contests.push_back({split, data.select(divided.held)});
    rows.push_back(std::move(divided));
    for (std::size_t m = 0; m < models.size(); ++m)
      ids.push_back(fmt::format("{}{} by {}", models[m] == Rival::elastic_net ? "standardised " : "",
                                model_name(m), name_of(split)));
  }
  if (contests.empty()) throw UsageError("no split leaves a pair to score; raise --holdout");
  const std::vector<Archive> results = scheduler.run(
      "comparing", ids,
      [&](run::Unit& unit) {
        const std::size_t s = unit.index / models.size();
        return run_contestant(models[unit.index % models.size()], screen, rows[s], contests[s].split, options,
                              unit);
      },
      contestant_bytes(screen, options));

  for (std::size_t s = 0; s < contests.size(); ++s) {
    std::vector<Contestant>& entries = contests[s].contestants;
    for (std::size_t m = 0; m < models.size(); ++m) {
      entries.push_back(from_unit(results[s * models.size() + m], model_name(m), data, rows[s].held));
    }
    for (Baseline& baseline : baselines(data, rows[s], scheduler.monitor())) {
      entries.push_back({.score = score(baseline.name, data, rows[s].held, baseline.predicted),
                         .parameters = baseline.parameters,
                         .predicted = std::move(baseline.predicted)});
    }
    test_against_first(contests[s]);
  }
  return contests;
}

}  // namespace oncoloom::vnn
