#include <cmath>
#include <limits>

#include "oncoloom/compute/activation.hpp"
#include "oncoloom/compute/host.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/compute/sampling.hpp"
#include "oncoloom/compute/skipgram.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "support/networks.hpp"

// Each kernel against a plain loop. Those of subsystems, read-outs and tableaus are checked through their
// users.
namespace oncoloom::test {
namespace {

using compute::Activation;
using compute::Tensor;

TEST(Kernels, ActivationsHoldAtTheExtremesAndSpareTheirNeighbours) {
  const std::vector<float> inputs{-1e30F, -200, -88, -20, -3, -0.5F, -1e-8F, 0.25F, 1, 17, 90, 1e30F};
  const std::map<Activation, double (*)(double)> plain{
      {Activation::relu, [](double x) { return std::max(x, 0.0); }},
      {Activation::leaky_relu, [](double x) { return std::max(x, 0.1 * x); }},
      {Activation::elu, [](double x) { return x > 0 ? x : std::expm1(x); }},
      {Activation::softplus, [](double x) { return x > 40 ? x : std::log1p(std::exp(x)); }},
      {Activation::sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }}};
  on_every_target([&] {
    for (const auto& [activation, function] : plain) {
      const Tensor all(1, inputs.size() + 3);
      compute::fill(all, std::numeric_limits<float>::quiet_NaN());
      compute::upload(inputs, all.left(inputs.size()));
      compute::fill(all.col_range(inputs.size() + 1, 2), -7);
      compute::activate(activation, all.left(inputs.size() + 1), Tensor(1, all.cols));
      const Matrix<float> out = compute::download(all);
      for (std::size_t j = 0; j < inputs.size(); ++j) {
        EXPECT_NEAR(out(0, j), function(inputs[j]), 1e-6 * std::abs(function(inputs[j])) + 1e-7) << inputs[j];
      }
      EXPECT_TRUE(std::isnan(out(0, inputs.size()))) << "a diverged value must stay visible";
      EXPECT_EQ(out(0, inputs.size() + 1), -7);
    }
  });
}

TEST(Kernels, NoiseIsStandardNormal) {
  const Tensor noise(1000, 100);
  compute::sample_gaussian(Tensor(1000, 200), Random(5).next(), noise, Tensor(1000, 100), nullptr);
  const Matrix<double> draws = compute::download(noise).cast<double>();
  EXPECT_NEAR(stats::mean(draws.flat()), 0, 0.01);
  EXPECT_NEAR(stats::standard_deviation(draws.flat()), 1, 0.01);
  EXPECT_NEAR(stats::pearson(draws.flat().first(99999), draws.flat().last(99999)), 0, 0.01);
  EXPECT_NEAR(std::ranges::count_if(draws.flat(), [](double x) { return std::abs(x) > 1.96; }), 5000, 250);
}

TEST(Kernels, DenormalsAreFlushedOnlyWithinTheGuard) {
  volatile float smallest = std::numeric_limits<float>::min();
  {
    const compute::FlushDenormals flush;
    EXPECT_EQ(smallest / 4, 0);
  }
  EXPECT_GT(smallest / 4, 0);
}

TEST(Kernels, BitCounts) {
  Random random(1);
  const BitMatrix bits = random_bits(3, 21 * word_bits, 0.4, random);
  on_every_target([&] {
    Indices shared(3);
    compute::count_shared(bits.row(0).subspan(2), bits, 2, shared);
    Indices loads(bits.cols());
    for (std::size_t r = 0; r < 3; ++r) {
      EXPECT_EQ(shared[r], indices_where(bits.cols(), [&](Index j) {
                             return j >= 2 * word_bits && bits(0, j) && bits(r, j);
                           }).size());
      compute::add_bits(bits.row(r), loads);
    }
    EXPECT_EQ(loads, bits.column_counts());
  });
}

TEST(Kernels, DoublePrecisionGeometry) {
  Random random(1);
  const Matrix<float> matrix = random_matrix(7, 83, random);
  const Matrix<double> vectors = random_matrix(3, 83, random).cast<double>();
  on_every_target([&] {
    Matrix<double> dots(3, 7);
    compute::dot_rows(matrix, vectors, dots);
    Matrix<double> other_way(7, 3);
    compute::dot_rows(vectors.flat(), matrix.cast<double>().flat(), 83, other_way.flat());
    EXPECT_THAT(other_way.transposed().column(6),
                testing::Pointwise(testing::DoubleNear(1e-12), dots.column(6)));
    for (std::size_t at = 0; at < dots.size(); ++at) {
      double sum = 0;
      for (std::size_t j = 0; j < 83; ++j) sum += matrix(at % 7, j) * vectors(at / 7, j);
      EXPECT_NEAR(dots.flat()[at], sum, 1e-12);
    }
    std::vector<double> squares(83);
    compute::squared_distances(vectors, 70, squares);
    double roots = 0;
    for (std::size_t j = 0; j < 83; ++j) {
      const double distance = std::hypot(vectors(0, j) - vectors(0, 70), vectors(1, j) - vectors(1, 70),
                                         vectors(2, j) - vectors(2, 70));
      EXPECT_NEAR(squares[j], distance * distance, 1e-12);
      roots += distance * vectors(0, j);
    }
    EXPECT_NEAR(compute::weighted_root_sum(squares, vectors.row(0)), roots, 1e-11);
  });
}

TEST(Kernels, SkipgramStep) {
  Random random(1);
  Matrix<float> inputs = random_matrix(8, 64, random);
  for (float& value : inputs.flat()) value /= 8;
  const Matrix<float> outputs = random_matrix(8, 64, random);
  const compute::SkipgramPair pair{1, {2, 3, 2, 5, 6, 7}};
  Matrix<float> new_inputs = inputs;
  Matrix<float> new_outputs = outputs;
  for (const Index target : {2, 3, 5, 6, 7}) {
    float dot = 0;
    for (std::size_t j = 0; j < 64; ++j) dot += inputs(1, j) * outputs(target, j);
    const float step = 0.1F * ((target == 2 ? 1.0F : 0.0F) - 1 / (1 + std::exp(-dot)));
    for (std::size_t j = 0; j < 64; ++j) {
      new_inputs(1, j) += step * outputs(target, j);
      new_outputs(target, j) += step * inputs(1, j);
    }
  }
  on_every_target([&] {
    const Tensor in(inputs);
    const Tensor out(outputs);
    compute::skipgram_steps({&pair, 1}, 0.1F, in, out);
    expect_close(compute::download(in).flat(), new_inputs.flat(), 1e-6);
    expect_close(compute::download(out).flat(), new_outputs.flat(), 1e-6);
  });
}

}  // namespace
}  // namespace oncoloom::test
