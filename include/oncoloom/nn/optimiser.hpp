#pragma once

#include <vector>

#include "oncoloom/compute/update.hpp"
#include "oncoloom/nn/parameters.hpp"

namespace oncoloom::nn {

/// Receives each gradient once in a step, after the backward pass has finished with those weights.
class Optimiser {
 public:
  Optimiser() = default;
  Optimiser(const Optimiser&) = delete;
  Optimiser& operator=(const Optimiser&) = delete;
  virtual ~Optimiser() = default;

  virtual void begin_step() {}
  /// A hint that the gradient of these rows is about to be computed.
  virtual void expect(const Parameter& /*parameter*/, compute::Part /*rows*/) const {}
  /// `gradient` leaves out the penalty, and covers the parameter's rows from `first_row`. Threads may
  /// call this together, for different weights.
  virtual void update_rows(const Parameter& parameter, compute::View gradient, std::size_t first_row) = 0;
  void update(const Parameter& parameter, compute::View gradient) { update_rows(parameter, gradient, 0); }
};

struct AdamOptions {
  double rate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;  ///< Added after the bias correction, as PyTorch does.
};

class Adam : public Optimiser {
 public:
  Adam(const Parameters& parameters, AdamOptions options);

  /// Applies from the next step on.
  void set_rate(double rate) { options_.rate = rate; }
  /// Multiplies every parameter's l1.
  void set_l1_share(float share) { l1_share_ = share; }
  void keep(Snapshot& snapshot);

  void begin_step() override;
  void expect(const Parameter& parameter, compute::Part rows) const override;
  void update_rows(const Parameter& parameter, compute::View gradient, std::size_t first_row) override;

 private:
  AdamOptions options_;
  float l1_share_ = 1;
  double steps_ = 0;
  compute::AdamStep step_;
  std::vector<compute::Tensor> first_moments_;
  std::vector<compute::Tensor> second_moments_;
};

/// A gradient step of fixed size, followed by the proximal operators of the parameter's penalty.
class Proximal : public Optimiser {
 public:
  explicit Proximal(float rate) : rate_(rate) {}

  void update_rows(const Parameter& parameter, compute::View gradient, std::size_t first_row) override;

 private:
  float rate_;
};

}  // namespace oncoloom::nn
