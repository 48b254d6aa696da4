#pragma once

#include "oncoloom/stats/correlations.hpp"
#include "oncoloom/vnn/train.hpp"

namespace oncoloom::vnn {

/// The paper's competitors of the pruned network.
enum class Rival : unsigned char { drugcell, shuffled, elastic_net, random_forest };
inline constexpr std::array all_rivals{Rival::drugcell, Rival::shuffled, Rival::elastic_net,
                                       Rival::random_forest};
[[nodiscard]] std::string_view name_of(Rival rival);

struct CompareOptions {
  Options pruning = Options::pruning();  ///< Its split is not used.
  std::vector<Split> splits{all_splits.begin(), all_splits.end()};
  std::vector<Rival> rivals{all_rivals.begin(), all_rivals.end()};
  /// Of the unpruned network. By default about 1,500 steps, or as published 300 epochs.
  std::optional<std::size_t> drugcell_epochs;
  std::size_t trees = 100;
};

struct Contestant {
  Score score;
  double parameters = 0;           ///< Weights, non-zero coefficients, or the nodes of the trees.
  double seconds = not_available;  ///< To predict the held-out pairs, on one thread.
  /// The pruned network against this model. Williams's test takes the pairs as independent. The other
  /// leaves out whole drugs, or whole cell lines where those are what is held out.
  stats::Difference williams;
  stats::Difference clustered;
  Names genes;  ///< Those that it uses, if it selects any.
  std::vector<double> predicted;
};

struct Contest {
  Split split = Split::pairs;
  Pairs test;
  std::vector<Contestant> contestants;  ///< The pruned network, its rivals, and then the baselines.
};

/// Trains every model on each split of the responses. A test file takes the place of the split by pairs.
/// A split that leaves nothing to score is reported and left out.
[[nodiscard]] std::vector<Contest> compare(const Inputs& inputs, const CompareOptions& options,
                                           run::Scheduler& scheduler);

}  // namespace oncoloom::vnn
