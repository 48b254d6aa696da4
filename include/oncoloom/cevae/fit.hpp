#pragma once

#include <vector>

#include "oncoloom/cevae/network.hpp"
#include "oncoloom/core/monitor.hpp"

namespace oncoloom::cevae {

struct FitOptions {
  std::size_t epochs = 80;
  std::size_t batch = 50;
  double lr = 2e-3;
  Architecture architecture{.hidden = 48, .latent = 5};
  /// As the paper: 70% of the samples train at a fixed rate, the best epoch on another 10% is kept, and the
  /// outcome's error is taken to be its whole standard deviation. Otherwise all train, and the rate falls to
  /// zero, which takes most of the seed's noise out of the effect.
  bool as_published = false;

  [[nodiscard]] static FitOptions paper() {
    return {.epochs = 100, .batch = 100, .lr = 1e-3, .architecture = {}, .as_published = true};
  }
};

/// Trains one network, and returns each sample's effect. `residual_sd` is the outcome's error under a
/// simpler model.
[[nodiscard]] std::vector<double> fit_network(Problem problem, double residual_sd, const FitOptions& options,
                                              Random& random, Monitor& monitor);

}  // namespace oncoloom::cevae
