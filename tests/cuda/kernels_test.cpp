#include <cmath>
#include <deque>

#include "cuda/support.hpp"
#include "oncoloom/compute/activation.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/compute/loss.hpp"
#include "oncoloom/compute/sampling.hpp"
#include "oncoloom/compute/split.hpp"
#include "oncoloom/compute/update.hpp"

// Each operation on the GPU against the CPU's, alone and as the finish of a product.
namespace oncoloom::test {
namespace {

using compute::Activation;
using compute::View;
using std::size_t;

/// Makes views of random values, each in a frame of NaN, and reads them all back with their frames.
class Bench {
 public:
  Bench(size_t row_count, size_t col_count, size_t margin)
      : rows(row_count), cols(col_count), margin_(margin) {}

  View values(size_t row_count, size_t col_count, float (*function)(float) = nullptr) {
    const compute::Tensor& whole = tensors_.emplace_back(row_count + 2, col_count + 2 * margin_);
    compute::fill(whole, NAN);
    const View view = whole.row_range(1, row_count).col_range(margin_, col_count);
    Matrix<float> drawn = random_matrix(row_count, col_count, random);
    if (function != nullptr) std::ranges::transform(drawn.flat(), drawn.data(), function);
    compute::upload(drawn.flat(), view);
    return view;
  }
  View values() { return values(rows, cols); }
  Indices indices(size_t count, size_t limit) {
    Indices drawn(count);
    for (Index& index : drawn) index = random.below(limit);
    return drawn;
  }

  Results results() {
    Results all{as_result(total)};
    for (const compute::Tensor& tensor : tensors_) all.push_back(compute::download(tensor));
    return all;
  }

  size_t rows;
  size_t cols;
  Random random{rows * cols};
  compute::Total total;

 private:
  size_t margin_;
  std::deque<compute::Tensor> tensors_;
};

/// Shapes around those of a warp's patch and a block's tile, with rows that start on a quad and that do not.
void on_many_shapes(double tolerance, const std::function<void(Bench&)>& operate) {
  for (const auto& [rows, cols] : {std::pair<size_t, size_t>{1, 7}, {9, 1}, {33, 50}, {135, 66}, {3, 2101}}) {
    for (const size_t margin : {4, 1}) {
      SCOPED_TRACE(testing::Message() << rows << " x " << cols << ", margin " << margin);
      expect_as_on_cpu(tolerance, [&] {
        Bench bench(rows, cols, margin);
        operate(bench);
        return bench.results();
      });
    }
  }
}

/// `prepare` makes all else that it needs, and returns the operation. That then gets plain values, and those
/// of a product just before it. Its factors are exact in TF32, so that the tolerance stays tight.
void alone_and_after_a_product(const std::function<std::function<void(View)>(Bench&)>& prepare) {
  for (const bool after_product : {false, true}) {
    SCOPED_TRACE(after_product);
    on_many_shapes(in_single, [&](Bench& bench) {
      const auto coarse = [](float x) { return std::round(4 * x) / 8; };
      const View a = bench.values(bench.rows, 37, coarse);
      const View b = bench.values(37, bench.cols, coarse);
      const View values = bench.values();
      const auto operate = prepare(bench);
      if (after_product) compute::multiply(a, b, values);
      operate(values);
    });
  }
}

using GpuKernels = OnGpu;

TEST_F(GpuKernels, ProductsOfEveryLayout) {
  for (const size_t terms : {0, 1, 17, 100}) {
    SCOPED_TRACE(terms);
    on_many_shapes(in_tf32, [&](Bench& bench) {
      const compute::Factor as[] = {bench.values(bench.rows, terms),
                                    transposed(bench.values(terms, bench.rows))};
      const compute::Factor bs[] = {bench.values(terms, bench.cols),
                                    transposed(bench.values(bench.cols, terms))};
      compute::multiply(as[0], bs[1], bench.values());
      compute::multiply(as[1], bs[0], bench.values(), compute::Write::add);
      const View row = bench.values(1, bench.cols);
      compute::multiply_add(as[0], bs[0], row, bench.values());
      const View addend = bench.values();
      compute::multiply_add(as[1], bs[1], addend, bench.values());
    });
  }
}

TEST_F(GpuKernels, ProductsAreUnbiasedAndPassOnNan) {
  expect_as_on_cpu(5e-5, [] {
    Bench bench(2, 3, 4);
    const auto positive = [](float x) { return std::exp(x); };
    const View a = bench.values(2, 4000, positive);
    const View b = bench.values(4000, 3, positive);
    compute::fill(a.top(1).left(1), std::bit_cast<float>(0x7fffffff));
    compute::multiply(a, b, bench.values());
    return bench.results();
  });
}

TEST_F(GpuKernels, SparseProducts) {
  on_many_shapes(in_tf32, [](Bench& bench) {
    const compute::SparseRows x(random_bits(20, 90, 0.4, bench.random));
    const compute::IndexBuffer rows(bench.indices(bench.rows, 20));
    const View weights = bench.values(90, bench.cols);
    compute::add_sparse_product(x, rows, weights, bench.values());
    const View delta = bench.values();
    compute::sparse_gradient(x, rows, delta, bench.values(41, bench.cols), 30);
  });
}

TEST_F(GpuKernels, MovesAndSums) {
  on_many_shapes(in_single, [](Bench& bench) {
    const View from = bench.values();
    compute::fill(bench.values(), 2.5F);
    compute::copy(from, bench.values());
    compute::add(from, bench.values());
    compute::broadcast(from.top(1), bench.values());
    compute::add_to_rows(from.top(1), bench.values());
    compute::transpose(from, bench.values(bench.cols, bench.rows));
    compute::sum_rows(from, bench.values(1, bench.cols));
    compute::sum_rows(from.top(0), bench.values(1, bench.cols));
    compute::gather_rows(from, compute::IndexBuffer(bench.indices(5, bench.rows)),
                         bench.values(5, bench.cols));
    compute::gather_cols(from, compute::IndexBuffer(bench.indices(6, bench.cols)),
                         bench.values(bench.rows, 6));
    compute::descend(from, 0.25F, 0.5F, 0.3F, bench.values());
    compute::Total part;
    for (int i = 0; i < 2; ++i) {
      compute::add_absolute_sum(from, part);
      compute::move_total(part, bench.total);
    }
  });
}

TEST_F(GpuKernels, TransfersLargerThanAChunk) {
  expect_as_on_cpu(0, [] {
    Bench bench(1, 1, 1);
    bench.values(2, 70001);
    bench.values(700, 101);
    return bench.results();
  });
}

TEST_F(GpuKernels, ActivationsWithAndWithoutDropout) {
  for (const Activation activation : {Activation::identity, Activation::relu, Activation::leaky_relu,
                                      Activation::elu, Activation::softplus, Activation::sigmoid}) {
    SCOPED_TRACE(static_cast<int>(activation));
    alone_and_after_a_product([&](Bench& bench) {
      const float rate = bench.rows % 2 == 1 && bench.cols % 2 == 0 ? 0.25F : 0;
      return [=, slopes = bench.values()](View values) {
        compute::activate(activation, values, slopes, {rate, 0x123456789abcdef, values.cols + 9, 5});
      };
    });
  }
  alone_and_after_a_product([](Bench& bench) {
    return [slopes = bench.values()](View values) { compute::apply_slopes(slopes, values); };
  });
}

TEST_F(GpuKernels, Losses) {
  for (const bool with_sum : {true, false}) {
    alone_and_after_a_product([&](Bench& bench) {
      const auto bits =
          std::make_shared<compute::PackedRows>(random_bits(9, 48 + bench.cols, 0.5, bench.random));
      const auto rows = std::make_shared<compute::IndexBuffer>(bench.indices(bench.rows, 9));
      return [=, &bench](View logits) {
        compute::bernoulli_loss(logits, {bits.get(), *rows, 48}, 0.5F, with_sum ? &bench.total : nullptr);
      };
    });
  }
  alone_and_after_a_product([](Bench& bench) {
    return [&, targets = bench.values()](View values) {
      compute::squared_loss(values, targets, 0.3F, &bench.total);
    };
  });
  on_many_shapes(in_single, [](Bench& bench) {
    const View targets = bench.values();
    compute::gaussian_loss(bench.values(bench.rows, 2 * bench.cols), targets, &bench.total);
  });
}

TEST_F(GpuKernels, Sampling) {
  on_many_shapes(3 * in_single, [](Bench& bench) {
    const View parameters = bench.values(bench.rows, 2 * bench.cols);
    const View noise = bench.values();
    compute::gaussian_mode(parameters, bench.values(), &bench.total);
    compute::sample_gaussian(parameters, 0xfedcba987654321, noise, bench.values(), &bench.total);
    compute::sample_gaussian_backward(parameters, noise, bench.values());

    const View logits = bench.values();
    const View weights = bench.values();
    compute::softmax(logits, bench.values());
    compute::sample_concrete(logits, 0.8F, 0xfedcba987654321, 3, weights);
    compute::sample_concrete_backward(weights, 0.8F, bench.values());
  });
}

TEST_F(GpuKernels, AdamOnALayersWeightsAndBias) {
  for (const bool at_once : {false, true}) {
    on_many_shapes(in_single, [&](Bench& bench) {
      const auto coarse = [](float x) { return std::round(2 * x) / 2; };
      const View input = bench.values(45, bench.rows, coarse);
      const View delta = bench.values(45, bench.cols, coarse);
      const compute::Tensor gradient(bench.rows, bench.cols);
      const auto update = [&](size_t rows, bool keep_zeros) {
        const View weights = bench.values(rows, bench.cols, coarse);
        const View first = bench.values(rows, bench.cols);
        const View second = bench.values(rows, bench.cols, [](float x) { return x * x; });
        return [=, &gradient] {
          if (!at_once) compute::copy(gradient.top(1).left(1), gradient.top(1).left(1));
          compute::adam({0.1F, 0.9F, 0.99F, 1e-3F, 0.2F, 0.3F, keep_zeros}, gradient.top(rows), first, second,
                        weights);
        };
      };
      const auto update_weights = update(bench.rows, true);
      const auto update_bias = update(1, false);
      compute::multiply(transposed(input), delta, gradient);
      update_weights();
      compute::sum_rows(delta, gradient.top(1));
      update_bias();
    });
  }
}

// Each part reads what the last round's neighbour wrote, and the rounds span several chunks.
TEST_F(GpuKernels, PartsSeeAllThatCameBefore) {
  expect_as_on_cpu(0, [] {
    Bench bench(16, 300, 4);
    View from = bench.values(16, 300, [](float x) { return std::round(9 * x); });
    View to = bench.values();
    const View step = bench.values(1, 300, [](float x) { return std::round(9 * x); });
    for (int round = 0; round < 50; ++round, std::swap(from, to)) {
      compute::Split(16, size_t{1} << 30).run([&](compute::Part part) {
        compute::copy(from.row_range((part.first + 5) % 16, 1), part.rows(to));
        compute::add(step, part.rows(to));
      });
      if (round % 3 == 0) compute::add(to.top(8), to.row_range(8, 8));
    }
    return bench.results();
  });
}

}  // namespace
}  // namespace oncoloom::test
