#include "support/networks.hpp"

#include <hwy/targets.h>

#include <cmath>
#include <cstdlib>
#include <new>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/io/safetensors.hpp"

namespace {

thread_local std::size_t allocations = 0;

void* allocate(std::size_t bytes, std::size_t alignment) {
  ++allocations;
  void* address = nullptr;
  if (posix_memalign(&address, alignment, bytes + 1) != 0) throw std::bad_alloc();
  return address;
}

}  // namespace

void* operator new(std::size_t bytes) { return allocate(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return allocate(bytes, std::max(sizeof(void*), static_cast<std::size_t>(alignment)));
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept { return operator new(size); }
void operator delete(void* address) noexcept { std::free(address); }
void operator delete(void* address, std::size_t /*bytes*/) noexcept { std::free(address); }
void operator delete(void* address, std::align_val_t /*alignment*/) noexcept { std::free(address); }
void operator delete(void* address, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(address);
}

namespace oncoloom::test {
namespace {

/// Keeps the gradients, and leaves the weights alone.
struct GradientRecorder : nn::Optimiser {
  void update_rows(const nn::Parameter& parameter, compute::View gradient, std::size_t first_row) override {
    nn::store_piece(parameter, gradient, first_row, gradients);
  }
  Archive gradients;
};

bool is_trained(const std::string& name) { return !name.ends_with(".running"); }

}  // namespace

void on_every_target(const std::function<void()>& check) {
  hwy::SetSupportedTargetsForTest(0);
  const std::int64_t supported = hwy::SupportedTargets();
  Names done;
  for (std::int64_t rest = supported; rest != 0; rest &= rest - 1) {
    hwy::SetSupportedTargetsForTest(rest);
    if (missing_from({compute::vector_target()}, done).empty()) continue;
    SCOPED_TRACE(done.emplace_back(compute::vector_target()));
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

void expect_close(std::span<const float> actual, std::span<const float> expected, double tolerance) {
  ASSERT_EQ(actual.size(), expected.size());
  double largest = 1e-3;
  for (const float value : expected) largest = std::max<double>(largest, std::abs(value));
  for (std::size_t i = 0; i < actual.size(); ++i) {
    ASSERT_NEAR(actual[i], expected[i], tolerance * largest) << "at " << i;
  }
}

Matrix<float> random_matrix(std::size_t rows, std::size_t cols, Random& random) {
  Matrix<float> values(rows, cols);
  for (float& value : values.flat()) value = static_cast<float>(random.normal());
  return values;
}

BitMatrix random_bits(std::size_t rows, std::size_t cols, double rate, Random& random) {
  Matrix<float> values(rows, cols);
  for (float& value : values.flat()) value = random.chance(rate) ? 1 : 0;
  return as_bits(values);
}

BitMatrix as_bits(const Matrix<float>& values) {
  BitMatrix bits(values.rows(), values.cols());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values.flat()[i] != 0) bits.set(i / values.cols(), i % values.cols());
  }
  return bits;
}

void expect_finite_differences(nn::Parameters& parameters, const Step& step) {
  GradientRecorder recorder;
  const double loss = step(recorder);
  Archive weights;
  parameters.store(weights);
  Random random(7);
  for (const auto& [name, array] : weights.arrays) {
    if (!is_trained(name) || std::get<Matrix<float>>(array).size() == 0) continue;
    const Matrix<float>& gradient = recorder.gradients.array<float>(name);
    // Along the gradient, a wrong scale shows; along a random direction, a missing part.
    for (const Matrix<float>& direction :
         {gradient, random_matrix(gradient.rows(), gradient.cols(), random)}) {
      double length = 1e-30;
      double slope = 0;
      for (std::size_t i = 0; i < gradient.size(); ++i) {
        length += std::pow(direction.flat()[i], 2);
        slope += direction.flat()[i] * gradient.flat()[i];
      }
      length = std::sqrt(length);
      const auto loss_at = [&, &key = name](double distance) {
        Archive moved = weights;
        const auto values = std::get<Matrix<float>>(moved.arrays[key]).flat();
        for (std::size_t i = 0; i < values.size(); ++i) {
          values[i] += static_cast<float>(distance * direction.flat()[i] / length);
        }
        parameters.load(moved);
        GradientRecorder unused;
        return step(unused);
      };
      constexpr double distance = 1e-3;  // short, so that it seldom crosses a ReLU's kink
      const double rounding = 2e-7 * std::abs(loss) / distance;
      EXPECT_NEAR((loss_at(distance) - loss_at(-distance)) / (2 * distance), slope / length,
                  0.01 * std::abs(slope / length) + rounding)
          << name;
    }
  }
  parameters.load(weights);
}

Archive peer_fixture(const std::string& name) {
  return io::read_archive(io::Source(source_path("tests/fixtures/peer_" + name + ".safetensors")), "oracle");
}

void expect_as_peer(const Archive& peer, nn::Parameters& parameters, const Step& step) {
  Archive weights;
  parameters.store(weights);
  for (auto& [name, array] : weights.arrays) {
    if (is_trained(name)) array = peer.array<float>(name);
  }
  parameters.load(weights);
  GradientRecorder recorder;
  EXPECT_NEAR(step(recorder), peer.number("loss"), 2e-6 * peer.number("loss"));
  for (const auto& [name, array] : weights.arrays) {
    if (!is_trained(name) || std::get<Matrix<float>>(array).size() == 0) continue;
    SCOPED_TRACE(name);
    expect_close(recorder.gradients.array<float>(name).flat(), peer.array<float>("gradient." + name).flat(),
                 1e-4);
  }
}

void expect_same_on_any_threads(nn::Parameters& parameters, const Step& step) {
  Archive start;
  parameters.store(start);
  const auto train_on = [&](int count) {
    const Threads threads(count);
    const compute::FlushDenormals flush;
    parameters.load(start);
    nn::Adam adam(parameters, {});
    std::vector<double> losses;
    for (int i = 0; i < 8; ++i) {
      adam.begin_step();
      losses.push_back(step(adam));
    }
    Archive end;
    parameters.store(end);
    return std::pair{losses, end};
  };
  const auto [losses, weights] = train_on(1);
  const auto [shared_losses, shared_weights] = train_on(3);
  EXPECT_EQ(shared_losses, losses);
  for (const auto& [name, array] : weights.arrays) {
    EXPECT_TRUE(shared_weights.array<float>(name) == std::get<Matrix<float>>(array)) << name;
  }
  parameters.load(start);
}

void expect_no_allocation(nn::Parameters& parameters, const Step& step) {
  nn::Adam adam(parameters, {});
  adam.begin_step();
  step(adam);
  allocations = 0;
  adam.begin_step();
  step(adam);
  const std::size_t in_a_step = allocations;
  const compute::Tensor proof(1, 1);
  EXPECT_EQ(in_a_step, 0U);
  EXPECT_EQ(allocations, in_a_step + 1) << "the counter misses allocations";
}

}  // namespace oncoloom::test
