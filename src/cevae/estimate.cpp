#include "oncoloom/cevae/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>
#include <tuple>

#include "cevae/screen.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cevae {
namespace {

/// The estimates' positions, with the highest scores first. Ties, and those without a score, go by their
/// carriers and then by name.
template <class Score>
Indices ranked_by(const std::vector<Estimate>& estimates, Score score) {
  Indices order = all_indices(estimates.size());
  std::ranges::sort(order, {}, [&](Index i) {
    const Contrast& contrast = *estimates[i].contrast;
    const double value = score(estimates[i]);
    return std::tuple(std::isnan(value), std::isnan(value) ? 0 : -value,
                      -static_cast<double>(contrast.carriers), std::string_view(contrast.gene));
  });
  return order;
}

Indices ranked_by_p(const std::vector<Estimate>& estimates) {
  return ranked_by(estimates, [](const Estimate& one) { return -one.p; });
}

void add_q(std::vector<Estimate>& estimates) {
  std::vector<double> p;
  for (const Estimate& one : estimates) p.push_back(one.p);
  const std::vector<double> q = stats::benjamini_hochberg(p);
  for (std::size_t i = 0; i < q.size(); ++i) estimates[i].q = q[i];
}

class Study {
 public:
  Study(const Inputs& inputs, const Options& options, run::Scheduler& scheduler)
      : options_(options),
        scheduler_(scheduler),
        cohorts_(Cohort::assemble(inputs, options, scheduler.monitor())) {
    double estimates = 0;
    for (const Cohort& cohort : cohorts_) {
      for (std::size_t k = 0; k < cohort.outcome_names().size(); ++k) {
        const auto values = cohort.outcomes().row(k);
        outcomes_.push_back({{cohort.outcome_names()[k], cohort.samples(), {values.begin(), values.end()}},
                             &cohort,
                             k,
                             genes_.size()});
        estimates += static_cast<double>(cohort.genes().size());
      }
      for (const Index gene : cohort.genes()) genes_.push_back({&cohort, gene});
      unit_bytes_ = std::max(unit_bytes_, cohort.unit_bytes(options));
    }
    std::ranges::sort(outcomes_, {}, &Outcome::name);
    require_memory(1.5 * sizeof(Estimate) * estimates, "the table of effects",
                   "choose fewer genes or outcomes");
  }

  /// The networks do not wait for the screening, so one list of units holds both.
  void fit_all() {
    for (Entry& outcome : outcomes_) {
      for (Index g = 0; g < outcome.cohort->genes().size() && options_.runs > 0; ++g) {
        if (outcome.cohort->has_both_arms(outcome.cohort->genes()[g])) chosen_.push_back({&outcome, g});
      }
    }
    Names ids = network_ids();
    const std::size_t networks = ids.size();
    std::ranges::move(screening_ids(), std::back_inserter(ids));
    const std::vector<Archive> results = scheduler_.run(
        "estimating", ids,
        [&](run::Unit& unit) {
          return unit.index < networks ? network(unit) : screened(unit.index - networks);
        },
        unit_bytes_);
    take_screening(std::span(results).subspan(networks));
    take_networks(std::span(results).first(networks));
  }

  /// The screening chooses the networks. Shards can share only one of the two stages, and share the longer.
  void fit_leading() {
    // To screen a gene takes about as long as a network's epoch.
    const double epochs = static_cast<double>(outcomes_.size() * options_.leading) *
                          static_cast<double>(options_.runs * options_.fit.epochs);
    const auto screen_one = [&](run::Unit& unit) { return screened(unit.index); };
    take_screening(static_cast<double>(genes_.size()) > epochs
                       ? scheduler_.run("screening", screening_ids(), screen_one, unit_bytes_)
                       : screen_here());
    for (Entry& outcome : outcomes_) {
      const Indices order = ranked_by_p(outcome.estimates);
      for (const Index g : std::span(order).first(std::min(order.size(), options_.leading))) {
        if (!std::isnan(outcome.estimates[g].p)) chosen_.push_back({&outcome, g});
      }
    }
    take_networks(scheduler_.run(
        "fitting networks", network_ids(), [&](run::Unit& unit) { return network(unit); }, unit_bytes_));
  }

  [[nodiscard]] std::vector<Outcome> results() {
    const bool by_network = options_.fit.as_published && options_.runs > 0;
    std::set<std::size_t> described;
    for (Entry& outcome : outcomes_) {
      const Indices order =
          by_network ? ranked_by(outcome.estimates, [](const Estimate& one) { return stats::mean(one.runs); })
                     : ranked_by_p(outcome.estimates);
      outcome.estimates = pick(outcome.estimates, order);
      for (std::size_t i = 0; i < order.size() && options_.described > 0; ++i) {
        if (i < options_.described || !outcome.estimates[i].runs.empty()) {
          described.insert(outcome.first_gene + order[i]);
        }
      }
    }
    describe({described.begin(), described.end()});
    return {std::make_move_iterator(outcomes_.begin()), std::make_move_iterator(outcomes_.end())};
  }

 private:
  /// An outcome, and where its data are. Until results(), its estimates are in the order of the cohort's
  /// genes.
  struct Entry : Outcome {
    const Cohort* cohort;
    std::size_t row;
    std::size_t first_gene;  ///< Among genes_.
  };
  struct Gene {
    const Cohort* cohort;
    Index column;
    std::shared_ptr<Contrast> contrast;
  };
  /// An outcome, and which of its cohort's genes gets networks.
  struct Chosen {
    Entry* outcome;
    Index gene;
  };

  [[nodiscard]] Names screening_ids() const {
    Names ids;
    for (const auto& [cohort, column, contrast] : genes_) {
      ids.push_back(
          fmt::format("screening\t{}\t{}", cohort->outcome_names().front(), cohort->gene_name(column)));
    }
    return ids;
  }

  [[nodiscard]] Archive screened(std::size_t g) const {
    return screen(*genes_[g].cohort, genes_[g].column, scheduler_);
  }

  [[nodiscard]] std::vector<Archive> screen_here() const {
    std::vector<Archive> results(genes_.size());
    std::atomic<std::size_t> done = 0;
    const auto work = [&](std::size_t g) {
      results[g] = screened(g);
      scheduler_.monitor().progress("screening",
                                    static_cast<double>(++done) / static_cast<double>(genes_.size()));
    };
    parallel_for(genes_.size(), work, fit_in_memory(unit_bytes_, "screening"));
    return results;
  }

  void take_screening(std::span<const Archive> results) {
    for (std::size_t g = 0; g < genes_.size(); ++g) {
      Gene& gene = genes_[g];
      gene.contrast =
          std::make_shared<Contrast>(contrast_in(results[g], gene.cohort->gene_name(gene.column)));
    }
    parallel_for(outcomes_.size(), [&](std::size_t k) {
      Entry& outcome = outcomes_[k];
      outcome.estimates.reserve(outcome.cohort->genes().size());
      for (std::size_t g = outcome.first_gene; g < outcome.first_gene + outcome.cohort->genes().size(); ++g) {
        outcome.estimates.emplace_back(estimate_in(results[g], *outcome.cohort, outcome.row)).contrast =
            genes_[g].contrast;
      }
      add_q(outcome.estimates);
    });
    report_untested();
  }

  void report_untested() const {
    Names small;
    Names apart;
    for (const Gene& gene : genes_) {
      const Support support = gene.contrast->support;
      if (support != Support::ok)
        (support == Support::poor_overlap ? apart : small).push_back(gene.contrast->gene);
    }
    if (!small.empty()) {
      scheduler_.monitor().note(fmt::format("no p for {}: fewer than {} carriers or non-carriers",
                                            preview(distinct(small)), min_arm));
    }
    if (!apart.empty()) {
      scheduler_.monitor().warn(
          fmt::format("no p for {}: poor overlap, as what is adjusted for all but tells who is a carrier",
                      preview(distinct(apart))));
    }
  }

  [[nodiscard]] Names network_ids() const {
    constexpr double overhead = 400;  // of a unit's id and result
    double bytes = 0;
    for (const auto& [outcome, g] : chosen_) {
      bytes += static_cast<double>(options_.runs + 1) *
               (overhead + static_cast<double>(sizeof(double) * outcome->values.size()));
    }
    require_memory(bytes, "keeping each network's effects", "lower --runs or --leading, or choose --column");
    Names ids;
    for (const auto& [outcome, g] : chosen_) {
      const std::string& gene = outcome->cohort->gene_name(outcome->cohort->genes()[g]);
      for (std::size_t run = 1; run <= options_.runs; ++run) {
        ids.push_back(fmt::format("effects\t{}\t{}\t{}", outcome->name, gene, run));
      }
    }
    if (!ids.empty()) scheduler_.monitor().note(fmt::format("fitting {} networks", ids.size()));
    return ids;
  }

  [[nodiscard]] Archive network(run::Unit& unit) const {
    const auto& [outcome, g] = chosen_[unit.index / options_.runs];
    const Cohort& cohort = *outcome->cohort;
    const Index gene = cohort.genes()[g];
    const bool as_published = options_.fit.as_published;
    const double residual_sd =
        as_published ? not_available
                     : refit(cohort, gene, as_row(outcome->values), scheduler_).by_outcome[0].residual_sd;
    Archive result;
    result.arrays["effects"] = as_row(fit_network(cohort.problem(gene, outcome->row, !as_published),
                                                  residual_sd, options_.fit, unit.random, unit.monitor));
    return result;
  }

  void take_networks(std::span<const Archive> results) {
    for (std::size_t r = 0; r < results.size(); ++r) {
      const auto& [outcome, g] = chosen_[r / options_.runs];
      Estimate& one = outcome->estimates[g];
      const auto effects = results[r].array<double>("effects", 1, outcome->values.size()).flat();
      one.runs.push_back(stats::mean(effects));
      if (options_.described == 0) continue;
      one.sample_effects.resize(effects.size());
      for (std::size_t i = 0; i < effects.size(); ++i) {
        one.sample_effects[i] += effects[i] / static_cast<double>(options_.runs);
      }
    }
  }

  void describe(const std::vector<std::size_t>& which) {
    const auto work = [&](std::size_t i) {
      const auto& [cohort, column, contrast] = genes_[which[i]];
      contrast->treatment = cohort->treatment(column);
      contrast->propensities = refit(*cohort, column, Matrix<double>(), scheduler_).balance.propensities;
    };
    parallel_for(which.size(), work, fit_in_memory(unit_bytes_, "screening"));
  }

  const Options& options_;
  run::Scheduler& scheduler_;
  std::vector<Cohort> cohorts_;
  std::vector<Entry> outcomes_;
  std::vector<Gene> genes_;  ///< Of every cohort in turn.
  std::vector<Chosen> chosen_;
  double unit_bytes_ = 0;
};

}  // namespace

std::vector<Outcome> estimate(const Inputs& inputs, const Options& options, run::Scheduler& scheduler) {
  Study study(inputs, options, scheduler);
  options.genes.empty() && options.leading > 0 && options.runs > 0 ? study.fit_leading() : study.fit_all();
  return study.results();
}

}  // namespace oncoloom::cevae
