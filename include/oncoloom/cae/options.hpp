#pragma once

#include <cstddef>
#include <optional>

namespace oncoloom::cae {

/// Which samples only score a panel. The split has a seed of its own, so that runs with other seeds, and
/// the commands that score their panels, all keep the same samples back.
struct Holdout {
  double share = 0.2;
  std::size_t seed = 1;
  bool stratified = false;  ///< By the labels, if there are any.
};

/// How a panel is selected.
struct Options {
  std::size_t k = 100;  ///< The panel's size.
  /// Each run's number of selector nodes; by default, k.
  std::optional<std::size_t> per_run;
  std::size_t runs = 4;
  /// Each run's panel is improved by exchanging features, and then by up to this many rounds of tempering;
  /// the best panel wins. Zero ranks the features by how many runs chose them, as published.
  std::size_t refine = 50;
  /// Cooling spans the whole run, so fewer epochs also means faster cooling. By default, 1,600 steps.
  std::optional<std::size_t> epochs;
  std::size_t batch = 64;
  std::size_t hidden = 300;
  double lr = 0.002;
  /// The selector settles only if its logits can travel far, so by default 600 / steps, and at most 1.
  /// The paper's preset uses `lr`.
  std::optional<double> selector_lr;
  /// The decoder rebuilds this many principal components, which is cheaper and selects as well. Zero
  /// rebuilds the features. By default 128, or a quarter more than the nodes.
  std::optional<std::size_t> rank;
  /// Takes no short-cut: every feature stays in the running, and every epoch is run.
  bool as_published = false;

  [[nodiscard]] std::size_t nodes() const { return per_run.value_or(k); }

  [[nodiscard]] static Options paper() {
    return {.runs = 100, .refine = 0, .epochs = 300, .batch = 16, .rank = 0, .as_published = true};
  }
};

}  // namespace oncoloom::cae
