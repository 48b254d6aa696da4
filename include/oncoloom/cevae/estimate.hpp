#pragma once

#include <memory>
#include <string>
#include <vector>

#include "oncoloom/cevae/doubly_robust.hpp"
#include "oncoloom/cevae/fit.hpp"
#include "oncoloom/cevae/inputs.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::cevae {

struct Options {
  Names columns;  ///< The outcomes; empty for all.
  Names genes;    ///< Empty for a scan of the candidates.
  /// The candidates are the most mutated genes that reach `min_rate`; zero takes them all.
  std::size_t candidates = 200;
  double min_rate = 0.01;
  /// In a scan, how many genes of each outcome get networks: those with the smallest p. Zero for all.
  std::size_t leading = 10;
  /// Networks for each gene and outcome, which differ only in their seed.
  std::size_t runs = 3;
  /// Networks as published also do not see the mutation burden, and rank the genes by their signed estimate.
  FitOptions fit;
  /// Values for each sample are kept for so many of each outcome's first genes, and unless that is zero, for
  /// those with networks.
  std::size_t described = 0;

  [[nodiscard]] static Options paper() { return {.leading = 0, .runs = 10, .fit = FitOptions::paper()}; }
};

/// A gene's two groups, which outcomes with the same samples share. The treatment and the propensities are
/// empty unless the gene is described.
struct Contrast : Balance {
  std::string gene;
  Indices treatment;
};

struct Estimate : Effect {
  std::shared_ptr<const Contrast> contrast;
  double mann_whitney_p = not_available;  ///< Unadjusted, as the paper has it.
  double q = not_available;               ///< Over the genes of this outcome.
  std::vector<double> runs;               ///< Each network's average effect; empty without networks.
  std::vector<double> sample_effects;     ///< Their mean for each sample, if any gene is described.
};

struct Outcome {
  std::string name;
  std::shared_ptr<const Names> samples;  ///< In id order.
  std::vector<double> values;
  std::vector<Estimate> estimates;  ///< By p; those without one come last, the most mutated first.
};

/// The effect of each gene's mutation on each outcome, with the outcomes in name order. Every effect is
/// adjusted for the 200 most mutated other genes, for the further proxies and covariates, and for the burden
/// as ln(1 + other mutations).
[[nodiscard]] std::vector<Outcome> estimate(const Inputs& inputs, const Options& options,
                                            run::Scheduler& scheduler);

}  // namespace oncoloom::cevae
