#include "oncoloom/vnn/units.hpp"

#include <cmath>

namespace oncoloom::vnn {

using compute::View;

nn::Initialiser small_uniform(Random* random, std::function<std::size_t(std::size_t, std::size_t)> fan_in) {
  if (random == nullptr) return {};
  return [random, count = std::move(fan_in)](std::size_t row, std::size_t col) {
    return random->uniform(-0.1, 0.1) / std::sqrt(static_cast<double>(count(row, col)));
  };
}

nn::Initialiser small_uniform(Random* random, std::size_t fan_in) {
  return small_uniform(random, [fan_in](std::size_t, std::size_t) { return fan_in; });
}

Units::Units(nn::Parameters& parameters, const std::string& name, std::size_t count, std::size_t width,
             std::size_t max_cases, Random* random)
    : width_(width),
      neurons_(&parameters.add(
          name + ".neurons", {count * width, 3},
          [draw = small_uniform(random, width)](std::size_t row, std::size_t col) {
            if (col < 2 || !draw) return col == 0 ? 0.1 : 0.0;
            return draw(row, col);
          },
          published_decay)),
      heads_(&parameters.add(
          name + ".heads", {count, 3},
          small_uniform(random, [width](std::size_t, std::size_t col) { return col == 0 ? width : 1; }),
          published_decay)),
      running_(&parameters.add(name + ".running", {count * width, 2},
                               [](std::size_t, std::size_t col) { return static_cast<double>(col); })),
      squashed_(count * width, max_cases),
      states_(count * width, max_cases),
      moments_(count * width, 2),
      by_case_(1, max_cases),
      neuron_gradients_(count * width, 3),
      head_gradients_(count, 3) {}

void Units::add_bias(nn::Parameters& parameters, const std::string& name,
                     const nn::Initialiser& initialiser) {
  bias_ = &parameters.add(name + ".bias", {states_.rows, 1}, initialiser, published_decay);
  bias_gradients_ = compute::Tensor(states_.rows, 1);
}

compute::UnitWeights Units::weights(std::size_t unit) const {
  return {of(neurons_->value, unit), heads_->value.row_range(unit, 1),
          bias_ != nullptr ? of(bias_->value, unit) : View()};
}

compute::UnitState Units::kept(std::size_t unit, std::size_t cases) const {
  return {input(unit).left(cases), state(unit).left(cases), of(moments_, unit), of(running_->value, unit)};
}

void Units::forward(std::size_t unit, const compute::Cases& cases, float momentum) const {
  compute::unit_forward(weights(unit), kept(unit, cases.shares.cols), momentum < 0 ? nullptr : &cases,
                        momentum);
}

void Units::backward(std::size_t unit, const compute::Cases& cases, float head_weight, const View& delta,
                     compute::Total& total) const {
  compute::unit_backward(weights(unit), kept(unit, cases.shares.cols), cases, head_weight, delta,
                         {of(neuron_gradients_, unit), head_gradients_.row_range(unit, 1),
                          bias_ != nullptr ? of(bias_gradients_, unit) : View()},
                         by_case_, total);
}

void Units::update(nn::Optimiser& optimiser) const {
  optimiser.update(*neurons_, neuron_gradients_);
  optimiser.update(*heads_, head_gradients_);
  if (bias_ != nullptr) optimiser.update(*bias_, bias_gradients_);
}

Matrix<float> Units::head(std::size_t unit, std::size_t cases) const {
  compute::unit_head(weights(unit), state(unit).left(cases), by_case_);
  return compute::download(by_case_.left(cases));
}

}  // namespace oncoloom::vnn
