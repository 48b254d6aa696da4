#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "oncoloom/core/archive.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/monitor.hpp"
#include "oncoloom/nn/optimiser.hpp"

namespace oncoloom::nn {

struct Schedule {
  std::size_t epochs = 0;
  std::size_t batch = 0;
  bool shuffle = true;
  bool drop_last = false;  ///< Skip the rows that do not fill a batch.
  /// With validation: stop after this many epochs without a better score. Zero never stops.
  std::size_t patience = 0;
  /// A score is better when it beats the best by this share of it.
  double min_gain = 0;
  std::size_t first_epoch = 1;  ///< What to call the first epoch, when this is one phase of several.
};

/// A network as the training loop sees it.
struct Trainee {
  Parameters* parameters = nullptr;
  /// One forward and backward pass. `last` marks an epoch's last batch.
  std::function<void(std::span<const Index> rows, bool last)> step;
  /// The loss of the epoch just ended.
  std::function<double()> loss;
  /// Optional: a score on other rows, lower being better. Training ends on the best epoch's weights.
  std::function<double()> validate;
};

struct History {
  std::vector<double> loss;
  std::vector<double> validation;  ///< NaN without validation.
  std::size_t kept_epoch = 0;      ///< Whose weights the network ends on, counting from 1.

  /// Continues this history with a later phase.
  void append(const History& later);
  void store(Archive& archive) const;
  [[nodiscard]] static History load(const Archive& archive);
  void keep(Snapshot& snapshot);
};

/// A loss is not finite.
class Diverged : public Error {
 public:
  using Error::Error;
};

/// Minibatch training over `rows`, an epoch at a time.
class Epochs {
 public:
  Epochs(Trainee trainee, Optimiser& optimiser, const Schedule& schedule, Indices rows, Random& random);

  [[nodiscard]] bool finished() const;
  /// Throws Diverged, naming the epoch.
  void advance(Monitor& monitor);
  [[nodiscard]] const History& history() const { return history_; }
  /// Its own state, which leaves out the weights, the optimiser and the random stream.
  void keep(Snapshot& snapshot);

 private:
  Trainee trainee_;
  Optimiser& optimiser_;
  Schedule schedule_;
  Indices rows_;
  Random& random_;
  History history_;
  double best_ = 0;
  std::vector<compute::Tensor> best_weights_;
};

/// All those epochs.
History train(const Trainee& trainee, Optimiser& optimiser, const Schedule& schedule, Indices rows,
              Random& random, Monitor& monitor);

/// Calls use(batch, first) for consecutive runs of at most `size` rows.
template <class Use>
void for_each_batch(std::span<const Index> rows, std::size_t size, Use use) {
  for (std::size_t first = 0; first < rows.size(); first += size) {
    use(rows.subspan(first, std::min(size, rows.size() - first)), first);
  }
}

}  // namespace oncoloom::nn
