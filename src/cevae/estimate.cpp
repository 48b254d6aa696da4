#include "oncoloom/cevae/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <tuple>

#include "cevae/cohort.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cevae {
namespace {

/// An outcome, and where its data are.
struct Screened : Outcome {
  const Cohort* cohort = nullptr;
  std::size_t row = 0;
};

std::vector<Screened> screen(const Cohort& cohort, const Names& genes, run::Scheduler& scheduler,
                             Monitor& monitor) {
  const std::size_t count = cohort.genes().size();
  std::vector<Screened> outcomes;
  std::vector<stats::Ranks> ranks;
  for (std::size_t k = 0; k < cohort.outcomes().rows(); ++k) {
    const std::span<const double> values = cohort.outcomes().row(k);
    outcomes.push_back({{cohort.outcome_names()[k],
                         cohort.samples(),
                         {values.begin(), values.end()},
                         std::vector<Estimate>(count)},
                        &cohort,
                        k});
    ranks.push_back(stats::rank(values));
  }
  std::atomic<std::size_t> done = 0;
  parallel_for(count, [&](std::size_t g) {
    const Index gene = cohort.genes()[g];
    const Indices treatment = cohort.treatment(gene);
    const Indices carriers = indices_where(treatment.size(), [&](Index i) { return treatment[i] != 0; });
    Effects effects = doubly_robust(treatment, cohort.adjustment(gene), cohort.outcomes(),
                                    scheduler.random("folds").derive(genes[gene]));
    const auto contrast =
        std::make_shared<const Contrast>(Contrast{std::move(effects.balance), genes[gene], treatment});
    for (std::size_t k = 0; k < outcomes.size(); ++k) {
      outcomes[k].estimates[g] = {effects.by_outcome[k], contrast, stats::mann_whitney(ranks[k], carriers).p};
    }
    monitor.progress("screening", static_cast<double>(++done) / static_cast<double>(count));
  });
  return outcomes;
}

/// Puts the highest scores first. Ties, and those without a score, go by their carriers and then by name.
template <class Score>
void rank_by(std::vector<Estimate>& estimates, Score score) {
  std::ranges::sort(estimates, {}, [&](const Estimate& one) {
    const double value = score(one);
    return std::tuple(std::isnan(value), std::isnan(value) ? 0 : -value,
                      -static_cast<double>(one.contrast->carriers), std::string_view(one.contrast->gene));
  });
}

void add_q(std::vector<Estimate>& estimates) {
  std::vector<double> p;
  for (const Estimate& one : estimates) p.push_back(one.p);
  const std::vector<double> q = stats::benjamini_hochberg(p);
  for (std::size_t i = 0; i < q.size(); ++i) estimates[i].q = q[i];
}

void report_untested(const std::vector<Screened>& outcomes, Monitor& monitor) {
  Names small;
  Names apart;
  for (const Outcome& outcome : outcomes) {
    for (const Estimate& one : outcome.estimates) {
      const Support support = one.contrast->support;
      if (support != Support::ok)
        (support == Support::poor_overlap ? apart : small).push_back(one.contrast->gene);
    }
  }
  if (!small.empty()) {
    monitor.note(fmt::format("no p for {}: fewer than {} carriers or non-carriers", preview(distinct(small)),
                             min_arm));
  }
  if (!apart.empty()) {
    monitor.warn(
        fmt::format("no p for {}: poor overlap, as what is adjusted for all but tells who is a carrier",
                    preview(distinct(apart))));
  }
}

/// A gene and an outcome that get networks.
struct Chosen {
  const Screened* outcome;
  Estimate* estimate;
};

std::vector<Chosen> choose(std::vector<Screened>& outcomes, const Options& options) {
  const bool only_leading = options.genes.empty() && options.leading > 0;
  std::vector<Chosen> chosen;
  for (Screened& outcome : outcomes) {
    for (std::size_t i = 0; i < outcome.estimates.size(); ++i) {
      Estimate& one = outcome.estimates[i];
      if (only_leading ? i < options.leading && !std::isnan(one.p) : !std::isnan(one.effect)) {
        chosen.push_back({&outcome, &one});
      }
    }
  }
  return chosen;
}

void fit_networks(const std::vector<Chosen>& chosen, const Labels& mutations, const Options& options,
                  run::Scheduler& scheduler) {
  Names ids;
  for (const auto& [outcome, one] : chosen) {
    for (std::size_t run = 1; run <= options.runs; ++run) {
      ids.push_back(fmt::format("effects\t{}\t{}\t{}", outcome->name, one->contrast->gene, run));
    }
  }
  if (!ids.empty()) scheduler.monitor().note(fmt::format("fitting {} networks", ids.size()));
  const NameIndex genes(mutations.features);
  const std::vector<Archive> results = scheduler.run("fitting networks", ids, [&](run::Unit& unit) {
    const auto& [outcome, one] = chosen[unit.index / options.runs];
    const Problem problem =
        outcome->cohort->problem(genes.find(one->contrast->gene), outcome->row, !options.fit.as_published);
    Archive result;
    result.arrays["effects"] =
        as_row(fit_network(problem, one->residual_sd, options.fit, unit.random, unit.monitor));
    return result;
  });
  for (std::size_t r = 0; r < results.size(); ++r) {
    const auto& [outcome, one] = chosen[r / options.runs];
    const std::span<const double> effects =
        results[r].array<double>("effects", 1, outcome->values.size()).flat();
    one->runs.push_back(stats::mean(effects));
    one->sample_effects.resize(effects.size());
    for (std::size_t i = 0; i < effects.size(); ++i) {
      one->sample_effects[i] += effects[i] / static_cast<double>(options.runs);
    }
  }
}

}  // namespace

std::vector<Outcome> estimate(const Inputs& inputs, const Options& options, run::Scheduler& scheduler) {
  Monitor& monitor = scheduler.monitor();
  const std::vector<Cohort> cohorts = Cohort::assemble(inputs, options, monitor);
  std::vector<Screened> outcomes;
  const auto share = [&](std::size_t c) {
    return static_cast<double>(c) / static_cast<double>(cohorts.size());
  };
  for (std::size_t c = 0; c < cohorts.size(); ++c) {
    Stage stage(monitor, share(c), share(c + 1));
    std::ranges::move(screen(cohorts[c], inputs.mutations.features, scheduler, stage),
                      std::back_inserter(outcomes));
  }
  std::ranges::sort(outcomes, {}, &Outcome::name);
  for (Outcome& outcome : outcomes) {
    add_q(outcome.estimates);
    rank_by(outcome.estimates, [](const Estimate& one) { return -one.p; });
  }
  report_untested(outcomes, monitor);

  fit_networks(choose(outcomes, options), inputs.mutations, options, scheduler);
  if (options.fit.as_published && options.runs > 0) {
    for (Outcome& outcome : outcomes) {
      rank_by(outcome.estimates, [](const Estimate& one) { return stats::mean(one.runs); });
    }
  }
  return {std::make_move_iterator(outcomes.begin()), std::make_move_iterator(outcomes.end())};
}

}  // namespace oncoloom::cevae
