#include "oncoloom/compute/host.hpp"

#include <cmath>
#include <numeric>

#include "oncoloom/compute/columns.hpp"
#include "oncoloom/compute/forces.hpp"
#include "oncoloom/compute/rank_two.hpp"
#include "oncoloom/compute/tableau.hpp"
#include "support/networks.hpp"
#include "support/views.hpp"

// The kernels on ordinary memory, each against a plain loop.
namespace oncoloom::test {
namespace {

TEST(HostKernels, ColumnsAreScaledAddedAndExponentiated) {
  on_ragged_widths([](const Matrix<float>& values, Random&) {
    const Matrix<double> wide = values.cast<double>();
    EXPECT_NEAR(compute::dot_column(values.row(0), wide.row(1)),
                std::inner_product(wide.row(0).begin(), wide.row(0).end(), wide.row(1).begin(), 0.0), 1e-12);
    Matrix<double> sums = wide;
    compute::add_column(2, values.row(1), sums.row(0));
    compute::add_scaled(-3, wide.row(2), sums.row(0));
    Matrix<float> powers = values;
    compute::exponentiate(powers.row(0));
    for (std::size_t j = 0; j < values.cols(); ++j) {
      EXPECT_NEAR(sums(0, j), wide(0, j) + 2 * wide(1, j) - 3 * wide(2, j), 1e-12);
      EXPECT_FLOAT_EQ(powers(0, j), std::exp(values(0, j)));
    }
    EXPECT_EQ(sums(1, 0), wide(1, 0));
    EXPECT_EQ(powers(1, 0), values(1, 0));
  });
}

TEST(HostKernels, WardCosts) {
  on_ragged_widths([](const Matrix<float>& values, Random& random) {
    std::vector<double> sizes;
    std::vector<double> squares;
    std::vector<double> expected;
    for (const float value : values.row(0)) {
      sizes.push_back(static_cast<double>(1 + random.below(9)));
      squares.push_back(value * value);
      expected.push_back(squares.back() / (1 / sizes.back() + 1.0 / 3));
    }
    EXPECT_NEAR(compute::ward_costs(3, sizes, squares), std::ranges::min(expected), 1e-12);
    EXPECT_THAT(squares, testing::Pointwise(testing::DoubleNear(1e-12), expected));
  });
}

TEST(HostKernels, RowsAreCombinedInDoublePrecision) {
  on_ragged_widths([](const Matrix<float>& values, Random& random) {
    for (const std::size_t rows : {1, 2, 7, 13}) {
      const Matrix<double> weights = random_matrix(rows, 3, random).cast<double>();
      Matrix<double> out(rows, values.cols() + 3);
      std::ranges::fill(out.flat(), 1);
      compute::combine_rows(weights, Framed(values).view, out, 2);
      for (std::size_t at = 0; at < out.size(); ++at) {
        const std::size_t i = at / out.cols();
        const std::size_t j = at % out.cols();
        double sum = 1;
        for (std::size_t k = 0; k < 3 && j >= 2 && j - 2 < values.cols(); ++k)
          sum += weights(i, k) * values(k, j - 2);
        EXPECT_NEAR(out(i, j), sum, 1e-12);
      }
    }
  });
}

TEST(HostKernels, MassesRepelAndNeighboursAttract) {
  Random random(1);
  const Matrix<float> points = random_matrix(2, 32, random);
  const std::vector<compute::Mass> masses{{0.5F, -1, 3}, {2, 0.25F, 1}, {-4, 1, 20}};
  Indices others = all_indices(32);
  random.shuffle(others);
  const Matrix<float> weights = random_matrix(1, 32, random);
  on_every_target([&] {
    compute::Repelled repelled;
    std::ranges::copy(points.row(0), repelled.x.begin());
    std::ranges::copy(points.row(1), repelled.y.begin());
    compute::repel(masses, repelled);
    std::array<double, 2> pull{};
    for (std::size_t j = 0; j < 32; ++j) {
      std::array<double, 3> sums{};
      for (const compute::Mass& mass : masses) {
        const double dx = points(0, j) - mass.x;
        const double dy = points(1, j) - mass.y;
        const double q = 1 / (1 + dx * dx + dy * dy);
        sums = {sums[0] + mass.count * q * q * dx, sums[1] + mass.count * q * q * dy,
                sums[2] + mass.count * q};
      }
      EXPECT_THAT((std::array<double, 3>{repelled.push_x[j], repelled.push_y[j], repelled.kernel[j]}),
                  testing::Pointwise(testing::DoubleNear(1e-5), sums));
      const double dx = points(0, 5) - points(0, others[j]);
      const double dy = points(1, 5) - points(1, others[j]);
      const double strength = weights(0, j) / (1 + dx * dx + dy * dy);
      pull = {pull[0] + strength * dx, pull[1] + strength * dy};
    }
    EXPECT_THAT(compute::attraction(points, 5, others, weights.flat()),
                testing::Pointwise(testing::DoubleNear(1e-5), pull));
  });
}

}  // namespace
}  // namespace oncoloom::test
