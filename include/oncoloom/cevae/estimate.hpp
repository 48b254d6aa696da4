#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oncoloom/cevae/doubly_robust.hpp"
#include "oncoloom/cevae/network.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::cevae {

struct Options {
  Names columns;  ///< The outcomes; empty for all.
  Names genes;    ///< Empty for the `candidates` most mutated, each in at least 1% of the samples.
  std::size_t candidates = 200;
  /// In a scan, how many genes of each outcome get networks: those with the smallest p. Zero for all.
  std::size_t leading = 5;
  /// Networks for each gene and outcome, which differ only in their seed.
  std::size_t runs = 3;
  std::size_t epochs = 100;
  std::size_t batch = 100;
  double lr = 1e-3;
  Architecture architecture;
  /// The paper's networks do not see the mutation burden, leave a fifth of the samples unused, and
  /// rank the genes by their own signed estimate.
  bool as_published = false;

  [[nodiscard]] static Options paper() { return {.leading = 0, .runs = 10, .as_published = true}; }
};

struct Estimate : Effect {
  std::string outcome;
  std::string gene;
  std::size_t samples = 0;
  std::size_t carriers = 0;
  double q = not_available;  ///< Over the genes of this outcome.
  std::vector<double> runs;  ///< Each network's average effect; empty for a gene without networks.
};

/// The effect of each gene's mutation on each outcome, by outcome and then by p. `covariates` may be null.
/// Every effect is adjusted for the 200 most mutated other genes and for ln(1 + other genes mutated).
[[nodiscard]] std::vector<Estimate> estimate(const BinaryTable& mutations, const Table<double>& outcomes,
                                             const Sheet* covariates, const Options& options,
                                             run::Scheduler& scheduler);

/// Trains one network, keeps its best epoch on a tenth of the samples, and returns each sample's effect.
[[nodiscard]] std::vector<double> fit_network(Problem problem, const Options& options, Random& random,
                                              Monitor& monitor);

}  // namespace oncoloom::cevae
