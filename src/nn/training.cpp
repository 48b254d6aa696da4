#include "oncoloom/nn/training.hpp"

#include <fmt/format.h>

#include <cmath>

namespace oncoloom::nn {
namespace {

double checked(double loss, std::size_t epoch) {
  if (!std::isfinite(loss)) {
    throw Diverged(fmt::format("training diverged: the loss is not finite in epoch {}", epoch),
                   "try a smaller --lr");
  }
  return loss;
}

}  // namespace

void History::append(const History& later) {
  kept_epoch = loss.size() + later.kept_epoch;
  loss.insert(loss.end(), later.loss.begin(), later.loss.end());
  validation.insert(validation.end(), later.validation.begin(), later.validation.end());
}

void History::store(Archive& archive) const {
  archive.arrays["history.loss"] = as_row(loss);
  archive.arrays["history.validation"] = as_row(validation);
  archive.set_number("history.kept_epoch", static_cast<double>(kept_epoch));
}

History History::load(const Archive& archive) {
  const auto loss = archive.array<double>("history.loss", 1).flat();
  const auto validation = archive.array<double>("history.validation", 1, loss.size()).flat();
  return {{loss.begin(), loss.end()},
          {validation.begin(), validation.end()},
          archive.count("history.kept_epoch")};
}

History train(const Trainee& trainee, Optimiser& optimiser, const Schedule& schedule, Indices rows,
              Random& random, Monitor& monitor) {
  const compute::FlushDenormals flush;
  const std::size_t batch = std::min(schedule.batch, rows.size());
  const std::size_t used = schedule.drop_last ? rows.size() / batch * batch : rows.size();
  const auto best_weights =
      trainee.validate ? trainee.parameters->same_shapes() : std::vector<compute::Tensor>();
  double best = 0;

  History history;
  for (std::size_t epoch = 1; epoch <= schedule.epochs; ++epoch) {
    if (schedule.shuffle) random.shuffle(rows);
    for (std::size_t first = 0; first < used; first += batch) {
      const double share = static_cast<double>(first) / static_cast<double>(used);
      monitor.progress("training",
                       (static_cast<double>(epoch - 1) + share) / static_cast<double>(schedule.epochs));
      optimiser.begin_step();
      trainee.step(std::span(rows).subspan(first, std::min(batch, used - first)), first + batch >= used);
    }
    const std::size_t number = schedule.first_epoch + epoch - 1;
    history.loss.push_back(checked(trainee.loss(), number));
    if (!trainee.validate) {
      history.validation.push_back(not_available);
      history.kept_epoch = epoch;
      continue;
    }
    const double score = history.validation.emplace_back(checked(trainee.validate(), number));
    if (epoch == 1 || score < best - schedule.min_gain * std::abs(best)) {
      best = score;
      history.kept_epoch = epoch;
      trainee.parameters->copy_to(best_weights);
    }
    if (schedule.patience > 0 && epoch - history.kept_epoch >= schedule.patience) break;
  }
  if (trainee.validate && history.kept_epoch > 0) trainee.parameters->copy_from(best_weights);
  return history;
}

}  // namespace oncoloom::nn
