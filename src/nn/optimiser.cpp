#include "oncoloom/nn/optimiser.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/compute/linear.hpp"
#include "oncoloom/nn/resumption.hpp"

namespace oncoloom::nn {

Adam::Adam(const Parameters& parameters, AdamOptions options)
    : options_(options),
      first_moments_(parameters.same_shapes()),
      second_moments_(parameters.same_shapes()) {}

void Adam::keep(Snapshot& snapshot) {
  snapshot.keep(options_, l1_share_, steps_, first_moments_, second_moments_);
}

void Adam::begin_step() {
  ++steps_;
  const double root_correction = std::sqrt(1 - std::pow(options_.beta2, steps_));
  step_ = {
      .rate = static_cast<float>(options_.rate * root_correction / (1 - std::pow(options_.beta1, steps_))),
      .beta1 = static_cast<float>(options_.beta1),
      .beta2 = static_cast<float>(options_.beta2),
      .epsilon = static_cast<float>(options_.epsilon * root_correction)};
}

void Adam::expect(const Parameter& parameter, compute::Part rows) const {
  compute::prefetch(rows.rows(first_moments_[parameter.index]), rows.rows(second_moments_[parameter.index]));
}

void Adam::update_rows(const Parameter& parameter, compute::View gradient, std::size_t first_row) {
  compute::AdamStep step = step_;
  step.rate *= parameter.rate_scale;
  step.keep_zeros = parameter.keep_zeros;
  const auto apply = [&](std::size_t begin, std::size_t end) {
    const std::size_t count = end - begin;
    if (count == 0) return;
    compute::adam(step, gradient.row_range(begin - first_row, count),
                  first_moments_[parameter.index].row_range(begin, count),
                  second_moments_[parameter.index].row_range(begin, count),
                  parameter.value.row_range(begin, count));
  };
  const std::size_t end = first_row + gradient.rows;
  const std::size_t first_free =
      std::clamp(parameter.value.rows - parameter.penalty.free_rows, first_row, end);
  apply(first_free, end);
  step.l1 = l1_share_ * parameter.penalty.l1;
  step.l2 = parameter.penalty.l2;
  apply(first_row, first_free);
}

void Proximal::update_rows(const Parameter& parameter, compute::View gradient, std::size_t first_row) {
  const Penalty& penalty = parameter.penalty;
  const compute::View weights = parameter.value.row_range(first_row, gradient.rows);
  compute::descend(gradient, rate_, 1 / (1 + penalty.decay), std::sqrt(2 * penalty.l0 * rate_), weights);
  if (penalty.group > 0) compute::shrink_rows(penalty.group * rate_, weights);
}

}  // namespace oncoloom::nn
