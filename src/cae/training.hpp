#pragma once

#include "cae/problem.hpp"
#include "cae/ridge.hpp"
#include "oncoloom/cae/select.hpp"

namespace oncoloom::cae {

/// What a concrete autoencoder settled on.
struct Trained {
  Indices chosen;                     ///< The nodes' distinct choices, ascending.
  std::vector<double> probabilities;  ///< Of each of those.
  std::vector<Checkpoint> history;
};

/// The length of the schedule, in rows seen, for a training set of so many.
[[nodiscard]] std::size_t rows_to_train_on(const Options& options, std::size_t rows);

/// The held-out rows of `problem` give the history's validation loss, and steer nothing.
[[nodiscard]] Trained train_selector(const Problem& problem, const Options& options, Random& random,
                                     Monitor& monitor);

/// The k latent values of a plain autoencoder with the same decoder and schedule.
[[nodiscard]] Codes train_encoder(const Problem& problem, const Options& options, Random& random,
                                  Monitor& monitor);

}  // namespace oncoloom::cae
