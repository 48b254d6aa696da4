#include "cuda/support.hpp"
#include "oncoloom/cae/network.hpp"
#include "oncoloom/cevae/network.hpp"
#include "oncoloom/rinn/network.hpp"

// Each network's loss, gradients and steps on the GPU against the CPU's.
namespace oncoloom::test {
namespace {

Results arrays_of(const Archive& archive) {
  Results results;
  for (const auto& [name, array] : archive.arrays) results.push_back(std::get<Matrix<float>>(array));
  return results;
}

/// The devices cut a wide layer into different pieces, and so draw different first weights.
void set_weights(nn::Parameters& parameters) {
  Archive weights;
  parameters.store(weights);
  Random random(5);
  for (auto& [name, array] : weights.arrays) {
    auto& values = std::get<Matrix<float>>(array);
    const double sd = 1 / std::sqrt(4.0 + static_cast<double>(values.rows()));
    for (float& value : values.flat()) value = static_cast<float>(sd * random.normal());
  }
  parameters.load(weights);
}

/// The gradients and the loss; then the changes of the weights over three steps. Adam's epsilon is so large
/// that a step is in proportion to the gradient, and not decided by the sign of one that is nearly zero.
Results exercise(nn::Parameters& parameters, compute::Total& loss,
                 const std::function<void(nn::Optimiser&)>& step) {
  set_weights(parameters);
  GradientRecorder recorder;
  step(recorder);
  Results results = arrays_of(recorder.gradients);
  results.push_back(as_result(loss));

  Archive before;
  parameters.store(before);
  float steepest = 0;
  for (const Matrix<float>& gradient : arrays_of(recorder.gradients)) {
    for (const float value : gradient.flat()) steepest = std::max(steepest, std::abs(value));
  }
  nn::Adam adam(parameters, {.rate = 0.02, .epsilon = steepest});
  for (int i = 0; i < 3; ++i) {
    adam.begin_step();
    step(adam);
  }
  Archive after;
  parameters.store(after);
  std::vector<float> changes;
  for (const auto& [name, array] : after.arrays) {
    std::ranges::transform(after.array<float>(name).flat(), before.array<float>(name).flat(),
                           std::back_inserter(changes), std::minus());
  }
  results.push_back(as_row(changes));
  return results;
}

Results exercise_rinn(const rinn::Architecture& shape, std::size_t batch) {
  Random random(1);
  const rinn::Data data{compute::SparseRows(random_bits(batch, shape.inputs, 0.1, random)),
                        compute::PackedRows(random_bits(batch, shape.outputs, 0.4, random)),
                        compute::Tensor(random_matrix(batch, shape.covariates, random))};
  rinn::Network network(shape, batch, {});
  const Indices rows = random.permutation(batch);
  compute::Total loss;
  Results results = exercise(network.parameters(), loss,
                             [&](nn::Optimiser& optimiser) { network.step(data, rows, optimiser, &loss); });
  results.push_back(network.logits(data, rows));
  results.push_back(
      as_row(std::vector{network.cross_entropy(data, rows), network.sum_abs_w()}).cast<float>());
  return results;
}

constexpr double through_layers = 4 * in_tf32;

using GpuNetworks = OnGpu;

TEST_F(GpuNetworks, RinnAndDnn) {
  expect_as_on_cpu(through_layers, [] { return exercise_rinn({70, 0, 1100, 3, 50}, 135); });
  expect_as_on_cpu(through_layers, [] { return exercise_rinn({9, 2, 800, 2, 333, rinn::Arch::dnn}, 30); });
}

TEST_F(GpuNetworks, Cevae) {
  for (const std::size_t treated : {13, 0}) {
    expect_as_on_cpu(through_layers, [&] {
      Random random(4);
      cevae::Problem problem{random_bits(20, 70, 0.1, random), random_matrix(20, treated % 5, random),
                             Indices(20), random_matrix(20, 1, random).cast<double>().column(0)};
      std::fill_n(problem.treatment.begin(), treated, 1);
      cevae::Network network(problem, {40, 5}, 20, random);
      compute::Total loss;
      Random noise(1);
      Results results = exercise(network.parameters(), loss, [&](nn::Optimiser& optimiser) {
        network.step(all_indices(20), noise, optimiser, loss);
      });
      Monitor silent;
      results.push_back(as_row(network.effects(noise, silent)).cast<float>());
      results.push_back(as_row(std::vector{network.validation_loss(all_indices(20))}).cast<float>());
      return results;
    });
  }
}

TEST_F(GpuNetworks, AutoencoderWholeAndNarrowed) {
  for (const bool narrowed : {false, true}) {
    expect_as_on_cpu(through_layers, [&] {
      Random random(2);
      const compute::Tensor data(random_matrix(16, 2100, random));
      const compute::Tensor offsets(random_matrix(1, 2100, random));
      const compute::Tensor targets(random_matrix(16, 9, random));
      const cae::Examples examples =
          narrowed ? cae::Examples{data, targets} : cae::Examples{data, {}, offsets};
      cae::Network network({2100, 12, 20, narrowed ? 9U : 2100U}, 16, random);
      if (narrowed) network.narrow({2, 5, 11, 17, 29, 2099});
      compute::Total loss;
      Random noise(1);
      Results results = exercise(network.parameters(), loss, [&](nn::Optimiser& optimiser) {
        network.step(examples, all_indices(16), 0.5F, noise, optimiser, loss);
      });
      const cae::Network::Choices choices = network.choices(1);
      results.push_back(as_row(choices.features).cast<float>());
      results.push_back(as_row(choices.probabilities).cast<float>());
      results.push_back(as_row(std::vector{network.loss(examples, choices.features)}).cast<float>());
      return results;
    });
  }
}

}  // namespace
}  // namespace oncoloom::test
