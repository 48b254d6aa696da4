#pragma once

#include <functional>
#include <span>
#include <string>

#include "oncoloom/nn/optimiser.hpp"
#include "support/files.hpp"

namespace oncoloom::test {

/// Calls `check` once for each instruction set that this CPU can run.
void on_every_target(const std::function<void()>& check);

/// Values agree within `tolerance` times the largest expected magnitude.
void expect_close(std::span<const float> actual, std::span<const float> expected, double tolerance);

[[nodiscard]] Matrix<float> random_matrix(std::size_t rows, std::size_t cols, Random& random);
[[nodiscard]] BitMatrix random_bits(std::size_t rows, std::size_t cols, double rate, Random& random);
[[nodiscard]] BitMatrix as_bits(const Matrix<float>& values);

/// Takes one step with the optimiser given, always with the same noise, and returns the loss.
using Step = std::function<double(nn::Optimiser&)>;

/// Every parameter's gradient agrees with central differences of the loss.
void expect_finite_differences(nn::Parameters& parameters, const Step& step);

/// A fixture written by tests/fixtures/peer_gradients.py.
[[nodiscard]] Archive peer_fixture(const std::string& name);
/// Loads the fixture's weights, and expects its loss and gradients.
void expect_as_peer(const Archive& peer, nn::Parameters& parameters, const Step& step);

/// A few steps of Adam give the very same losses and weights on one thread and on several.
void expect_same_on_any_threads(nn::Parameters& parameters, const Step& step);

/// After a first step, further ones make no call of operator new.
void expect_no_allocation(nn::Parameters& parameters, const Step& step);

}  // namespace oncoloom::test
