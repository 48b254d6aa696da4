#include <cmath>
#include <numeric>

#include "oncoloom/compute/activation.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/compute/loss.hpp"
#include "oncoloom/compute/sampling.hpp"
#include "oncoloom/compute/update.hpp"
#include "support/networks.hpp"
#include "support/views.hpp"

// The networks' passes over their values, each against its formula in double precision.
namespace oncoloom::test {
namespace {

using std::size_t;

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::log1p(std::exp(x)); }

void expect_total(compute::Total& total, const Matrix<float>& like, const Formula& term) {
  const Matrix<float> terms = filled(like.rows(), like.cols(), term);
  EXPECT_NEAR(total.take(), std::accumulate(terms.flat().begin(), terms.flat().end(), 0.0),
              2e-6 * terms.size());
}

/// The columns of `left`, and then those of `right`.
Matrix<float> beside(const Matrix<float>& left, const Matrix<float>& right) {
  return filled(left.rows(), 2 * left.cols(),
                [&](size_t i, size_t j) { return j < left.cols() ? left(i, j) : right(i, j - left.cols()); });
}

TEST(Passes, SlopesAndDropout) {
  on_ragged_widths([](const Matrix<float>& x, Random&) {
    const Framed values(x);
    const Framed slopes(x);
    compute::activate(compute::Activation::softplus, values.view, slopes.view, {0.25F, 7, x.cols()});
    const Matrix<float> kept = compute::download(values.view);
    const auto boost = [&](size_t i, size_t j) { return kept(i, j) == 0 ? 0 : 4.0 / 3; };
    values.expect([&](size_t i, size_t j) { return boost(i, j) * softplus(x(i, j)); });
    const Framed gradient(x);
    compute::apply_slopes(slopes.view, gradient.view);
    gradient.expect([&](size_t i, size_t j) { return x(i, j) * boost(i, j) * sigmoid(x(i, j)); });

    const Framed in_parts(x);
    for (const auto& [first, count] :
         {std::pair{size_t{0}, x.cols() / 2}, {x.cols() / 2, (x.cols() + 1) / 2}}) {
      compute::activate(compute::Activation::softplus, in_parts.view.col_range(first, count), slopes.view,
                        {0.25F, 7, x.cols(), first});
    }
    in_parts.expect(kept, 1e-6);
  });
}

TEST(Passes, Losses) {
  on_ragged_widths([](const Matrix<float>& x, Random& random) {
    compute::Total total;
    const BitMatrix bits = random_bits(3, 48 + x.cols(), 0.5, random);
    const compute::PackedRows packed(bits);
    const compute::IndexBuffer rows(Indices{2, 1, 0});
    const auto bit = [&](size_t i, size_t j) { return bits(2 - i, 48 + j) ? 1 : 0; };
    for (compute::Total* sum : {&total, static_cast<compute::Total*>(nullptr)}) {
      const Framed logits(x);
      compute::bernoulli_loss(logits.view, {&packed, rows, 48}, 0.5F, sum);
      logits.expect([&](size_t i, size_t j) { return (sigmoid(x(i, j)) - bit(i, j)) / 2; });
    }
    expect_total(total, x, [&](size_t i, size_t j) { return (softplus(x(i, j)) - bit(i, j) * x(i, j)) / 2; });

    const Matrix<float> y = random_matrix(3, x.cols(), random);
    const Framed predicted(x);
    compute::squared_loss(predicted.view, Framed(y).view, 0.5F, &total);
    predicted.expect([&](size_t i, size_t j) { return x(i, j) - y(i, j); });
    expect_total(total, x, [&](size_t i, size_t j) { return std::pow(x(i, j) - y(i, j), 2) / 2; });

    const Matrix<float> raw = filled(3, x.cols(), [&](size_t, size_t) { return random.uniform(0, 3); });
    const auto sd = [&](size_t i, size_t j) { return softplus(raw(i, j)) + compute::sd_floor; };
    const auto score = [&](size_t i, size_t j) { return (x(i, j) - y(i, j)) / sd(i, j); };
    const Framed parameters(beside(x, raw));
    compute::gaussian_loss(parameters.view, Framed(y).view, &total);
    expect_total(total, x,
                 [&](size_t i, size_t j) { return std::pow(score(i, j), 2) / 2 + std::log(sd(i, j)); });
    parameters.expect([&](size_t i, size_t col) {
      const size_t j = col % x.cols();
      return (col == j ? score(i, j) : (1 - std::pow(score(i, j), 2)) * sigmoid(raw(i, j))) / sd(i, j);
    });
  });
}

TEST(Passes, CrossEntropyHoldsAtTheExtremes) {
  const Matrix<float> x(1, 6, std::vector<float>{-1e30F, -200, -30, 30, 200, 1e30F});
  const compute::PackedRows zeros(BitMatrix(1, 6));
  on_every_target([&] {
    const compute::Tensor logits(x);
    compute::Total total;
    compute::bernoulli_loss(logits, {&zeros, compute::IndexBuffer(Indices{0})}, 1, &total);
    const Matrix<float> gradient = compute::download(logits);
    for (size_t j = 0; j < 6; ++j)
      EXPECT_NEAR(gradient(0, j), sigmoid(x(0, j)), 1e-6 * sigmoid(x(0, j)) + 1e-37);
    EXPECT_FLOAT_EQ(total.take(), 1e30F);
  });
}

TEST(Passes, GaussianSamples) {
  on_ragged_widths([](const Matrix<float>& mean, Random& random) {
    const Matrix<float> raw = random_matrix(3, mean.cols(), random);
    const auto sd = [&](size_t i, size_t j) { return softplus(raw(i, j)) + compute::sd_floor; };
    const Framed parameters(beside(mean, raw));
    const Framed noise(mean);
    const Framed z(raw);
    compute::Total total;
    compute::gaussian_mode(parameters.view, z.view, &total);
    z.expect(mean, 0);
    expect_total(total, mean,
                 [&](size_t i, size_t j) { return mean(i, j) * mean(i, j) / 2 - std::log(sd(i, j)); });

    compute::sample_gaussian(parameters.view, 9, noise.view, z.view, &total);
    const Matrix<float> draws = compute::download(noise.view);
    z.expect([&](size_t i, size_t j) { return mean(i, j) + sd(i, j) * draws(i, j); });
    expect_total(total, mean, [&](size_t i, size_t j) {
      return (mean(i, j) * mean(i, j) + sd(i, j) * sd(i, j) - 1) / 2 - std::log(sd(i, j));
    });

    const Matrix<float> above = random_matrix(3, mean.cols(), random);
    compute::sample_gaussian_backward(parameters.view, noise.view, Framed(above).view);
    parameters.expect([&](size_t i, size_t col) {
      const size_t j = col % mean.cols();
      return col == j ? above(i, j) + mean(i, j)
                      : (above(i, j) * draws(i, j) + sd(i, j) - 1 / sd(i, j)) * sigmoid(raw(i, j));
    });
  });
}

TEST(Passes, ConcreteSamples) {
  on_ragged_widths([](const Matrix<float>& logits, Random& random) {
    const auto normalised = [&](const Formula& term) {
      return [&logits, term](size_t i, size_t j) {
        double sum = 0;
        for (size_t k = 0; k < logits.cols(); ++k) sum += term(i, k);
        return term(i, j) / sum;
      };
    };
    const Framed weights(logits);
    compute::softmax(Framed(logits).view, weights.view);
    weights.expect(normalised([&](size_t i, size_t j) { return std::exp(logits(i, j)); }));

    // Flat logits at a temperature of one show the noise. The second draw is made in two parts.
    compute::sample_concrete(compute::Tensor(3, logits.cols()), 1, 5, 0, weights.view);
    const Matrix<float> noise = compute::download(weights.view);
    compute::sample_concrete(Framed(logits).view.top(1), 2, 5, 0, weights.view.top(1));
    compute::sample_concrete(Framed(logits).view.row_range(1, 2), 2, 5, 1, weights.view.row_range(1, 2));
    weights.expect(
        normalised([&](size_t i, size_t j) { return std::sqrt(std::exp(logits(i, j)) * noise(i, j)); }));

    const Matrix<float> w = compute::download(weights.view);
    const Matrix<float> above = random_matrix(3, logits.cols(), random);
    const Framed gradient(above);
    compute::sample_concrete_backward(weights.view, 2, gradient.view);
    gradient.expect([&](size_t i, size_t j) {
      return w(i, j) / 2 *
             (above(i, j) - std::inner_product(w.row(i).begin(), w.row(i).end(), above.row(i).begin(), 0.0));
    });
  });
}

TEST(Passes, Updates) {
  on_ragged_widths([](const Matrix<float>& w, Random& random) {
    const Matrix<float> g = random_matrix(3, w.cols(), random);
    const Matrix<float> m = random_matrix(3, w.cols(), random);
    const Matrix<float> v = filled(3, w.cols(), [&](size_t, size_t) { return random.uniform(0, 2); });
    const auto full = [&](size_t i, size_t j) {
      return g(i, j) + std::copysign(0.3, w(i, j)) + 0.2 * w(i, j);
    };
    const auto first = [&](size_t i, size_t j) { return 0.9 * m(i, j) + 0.1 * full(i, j); };
    const auto second = [&](size_t i, size_t j) { return 0.8 * v(i, j) + 0.2 * full(i, j) * full(i, j); };
    const Framed firsts(m);
    const Framed seconds(v);
    const Framed weights(w);
    compute::adam({0.5F, 0.9F, 0.8F, 0.01F, 0.3F, 0.2F}, Framed(g).view, firsts.view, seconds.view,
                  weights.view);
    firsts.expect(first);
    seconds.expect(second);
    weights.expect(
        [&](size_t i, size_t j) { return w(i, j) - 0.5 * first(i, j) / (std::sqrt(second(i, j)) + 0.01); });

    const Framed descended(w);
    compute::descend(Framed(g).view, 0.5F, 0.25F, 0.1F, descended.view);
    descended.expect([&](size_t i, size_t j) {
      const double moved = (w(i, j) - g(i, j) / 2) / 4;
      return std::abs(moved) < 0.1 ? 0 : moved;
    });

    const Framed shrunk(w);
    compute::Total total;
    compute::add_absolute_sum(shrunk.view, total);
    expect_total(total, w, [&](size_t i, size_t j) { return std::abs(w(i, j)); });
    compute::shrink_rows(1.5F, shrunk.view);
    shrunk.expect([&](size_t i, size_t j) {
      const double length =
          std::sqrt(std::inner_product(w.row(i).begin(), w.row(i).end(), w.row(i).begin(), 0.0));
      return w(i, j) * std::max(0.0, 1 - 1.5 / length);
    });
  });
}

}  // namespace
}  // namespace oncoloom::test
