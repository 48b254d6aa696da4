#include "oncoloom/nn/training.hpp"

#include <fmt/format.h>

#include <cmath>

#include "oncoloom/nn/resumption.hpp"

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
  loss.append_range(later.loss);
  validation.append_range(later.validation);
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

void History::keep(Snapshot& snapshot) { snapshot.keep(loss, validation, kept_epoch); }

Epochs::Epochs(Trainee trainee, Optimiser& optimiser, const Schedule& schedule, Indices rows, Random& random)
    : trainee_(std::move(trainee)),
      optimiser_(optimiser),
      schedule_(schedule),
      rows_(std::move(rows)),
      random_(random),
      best_weights_(trainee_.validate ? trainee_.parameters->same_shapes() : std::vector<compute::Tensor>()) {
}

bool Epochs::finished() const {
  const std::size_t done = history_.loss.size();
  return done >= schedule_.epochs ||
         (schedule_.patience > 0 && done - history_.kept_epoch >= schedule_.patience);
}

void Epochs::advance(Monitor& monitor) {
  const compute::FlushDenormals flush;
  const std::size_t done = history_.loss.size();
  const std::size_t batch = std::min(schedule_.batch, rows_.size());
  const std::size_t used = schedule_.drop_last ? rows_.size() / batch * batch : rows_.size();
  if (schedule_.shuffle) random_.shuffle(rows_);
  for (std::size_t first = 0; first < used; first += batch) {
    const double share = static_cast<double>(first) / static_cast<double>(used);
    monitor.progress("training", (static_cast<double>(done) + share) / static_cast<double>(schedule_.epochs));
    optimiser_.begin_step();
    trainee_.step(std::span(rows_).subspan(first, std::min(batch, used - first)), first + batch >= used);
  }
  const std::size_t number = schedule_.first_epoch + done;
  history_.loss.push_back(checked(trainee_.loss(), number));
  if (!trainee_.validate) {
    history_.validation.push_back(not_available);
    history_.kept_epoch = done + 1;
    return;
  }
  const double score = history_.validation.emplace_back(checked(trainee_.validate(), number));
  if (done == 0 || score < best_ - schedule_.min_gain * std::abs(best_)) {
    best_ = score;
    history_.kept_epoch = done + 1;
    trainee_.parameters->copy_to(best_weights_);
  }
  if (finished()) trainee_.parameters->copy_from(best_weights_);
}

void Epochs::keep(Snapshot& snapshot) {
  history_.keep(snapshot);
  snapshot.keep(rows_, best_, best_weights_);
}

History train(const Trainee& trainee, Optimiser& optimiser, const Schedule& schedule, Indices rows,
              Random& random, Monitor& monitor) {
  Epochs epochs(trainee, optimiser, schedule, std::move(rows), random);
  while (!epochs.finished()) epochs.advance(monitor);
  return epochs.history();
}

}  // namespace oncoloom::nn
