#include "oncoloom/compute/readout.hpp"

#include <algorithm>
#include <cmath>

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/readout.cpp"
#include <hwy/foreach_target.h>

#include "compute/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

// A measurement is the vector z = (1, state, response), so one square matrix holds a whole regression.
constexpr std::size_t size = case_stride;
constexpr std::size_t last = readout_width;
static_assert(last + 1 == size);
using Row = hn::CappedTag<float, size>;
using WideRow = hn::CappedTag<double, size>;

/// One drug's measurements, and the table of (1, state, 0) for each case.
struct Measurements {
  const Index* cases;
  const float* values;
  std::size_t count;
  const float* table;
};

/// The sum of z z'. The last column is left to be mirrored from the last row.
HWY_INLINE void add_up(const Measurements& drug, double (&gram)[size][size]) {
  const Row dr;
  HWY_ALIGN float sums[size][size];
  for (std::size_t first = 0; first < size; first += hn::Lanes(dr)) {
    hn::Vec<Row> rows[size];
    for (auto& row : rows) row = hn::Zero(dr);
    for (std::size_t i = 0; i < drug.count; ++i) {
      const float* z = drug.table + drug.cases[i] * size;
      const auto part = hn::Load(dr, z + first);
      for (std::size_t k = 0; k < last; ++k) rows[k] = hn::MulAdd(hn::Set(dr, z[k]), part, rows[k]);
      rows[last] = hn::MulAdd(hn::Set(dr, drug.values[i]), part, rows[last]);
    }
    for (std::size_t k = 0; k < size; ++k) hn::Store(rows[k], dr, sums[k] + first);
  }
  for (std::size_t k = 0; k < size; ++k) {
    for (std::size_t j = 0; j < size; ++j) gram[k][j] = sums[k][j];
  }
}

/// Gauss-Jordan elimination in place. It leaves the inverse of the leading block, the solution beside it,
/// and in the corner the penalised sum of squares less the responses' own. Returns the determinant.
HWY_INLINE double eliminate(double (&gram)[size][size]) {
  const WideRow dw;
  double determinant = 1;
  for (std::size_t pivot = 0; pivot < last; ++pivot) {
    double column[size];
    for (std::size_t k = 0; k < size; ++k) column[k] = gram[k][pivot];
    determinant *= column[pivot];
    const auto inverse = hn::Set(dw, 1 / column[pivot]);
    for (std::size_t first = 0; first < size; first += hn::Lanes(dw)) {
      const auto at_pivot =
          hn::Eq(hn::Iota(dw, static_cast<double>(first)), hn::Set(dw, static_cast<double>(pivot)));
      const auto scaled =
          hn::Mul(hn::IfThenElse(at_pivot, hn::Set(dw, 1), hn::Load(dw, gram[pivot] + first)), inverse);
      for (std::size_t k = 0; k < size; ++k) {
        const auto row = hn::IfThenZeroElse(at_pivot, hn::Load(dw, gram[k] + first));
        hn::Store(k == pivot ? scaled : hn::NegMulAdd(hn::Set(dw, column[k]), scaled, row), dw,
                  gram[k] + first);
      }
    }
  }
  return determinant;
}

/// deltas[case] += weights' z, for each measurement.
HWY_INLINE void send_back(const Measurements& drug, const float (&weights)[size][size], float* deltas) {
  const Row dr;
  for (std::size_t first = 0; first < size; first += hn::Lanes(dr)) {
    hn::Vec<Row> rows[size];
    for (std::size_t k = 0; k < size; ++k) rows[k] = hn::Load(dr, weights[k] + first);
    for (std::size_t i = 0; i < drug.count; ++i) {
      const float* z = drug.table + drug.cases[i] * size;
      float* target = deltas + drug.cases[i] * size + first;
      auto sum = hn::MulAdd(hn::Set(dr, drug.values[i]), rows[last], rows[0]);
      for (std::size_t k = 1; k < last; ++k) sum = hn::MulAdd(hn::Set(dr, z[k]), rows[k], sum);
      hn::Store(hn::Add(hn::Load(dr, target), sum), dr, target);
    }
  }
}

/// Returns the drug's loss, and leaves `gram` as eliminate() does.
HWY_INLINE double fit_drug(const Measurements& drug, const float* means, const double* penalties,
                           double noise, double (&gram)[size][size]) {
  add_up(drug, gram);
  for (std::size_t k = 0; k < last; ++k) {
    gram[k][k] += penalties[k];
    gram[k][last] = gram[last][k] += penalties[k] * means[k];
    gram[last][last] += penalties[k] * means[k] * means[k];
  }
  const double determinant = eliminate(gram);
  return gram[last][last] + noise * std::log(determinant);
}

void fit_readout(const DrugResponses& responses, const ReadoutPrior& prior, View states, View scratch,
                 View coefficients, View delta, float scale, Total& total) {
  float* table = scratch.address;
  float* deltas = table + states.cols * size;
  std::fill_n(table, 2 * states.cols * size, 0.0F);
  double loss = 0;
  for (std::size_t i = 0; i < states.cols; ++i) {
    table[i * size] = 1;
    for (std::size_t k = 0; k < term_width; ++k) {
      const float state = table[i * size + k + 1] = row_of(states, k)[i];
      deltas[i * size + k + 1] = prior.state_penalty * state;
      loss += prior.state_penalty * state * state;
    }
  }
  double penalties[last];
  for (std::size_t k = 0; k < last; ++k) penalties[k] = prior.noise / prior.variances[k];
  const Index* starts = responses.starts.address;
  for (std::size_t d = 0; d < coefficients.rows; ++d) {
    const Measurements drug{responses.cases.address + starts[d], responses.values.address + starts[d],
                            starts[d + 1] - starts[d], table};
    HWY_ALIGN double gram[size][size];
    loss += fit_drug(drug, row_of(prior.means, d), penalties, prior.noise, gram);
    float fitted[size]{};
    for (std::size_t k = 0; k < last; ++k) {
      row_of(coefficients, d)[k] = fitted[k] = static_cast<float>(gram[k][last]);
    }
    if (delta.empty()) continue;
    // The gradient in z is twice (fitted fitted' + their covariance) z - response * fitted.
    HWY_ALIGN float weights[size][size];
    for (std::size_t j = 0; j < size; ++j) weights[last][j] = -fitted[j];
    for (std::size_t k = 0; k < last; ++k) {
      for (std::size_t j = 0; j < size; ++j) {
        weights[k][j] = fitted[k] * fitted[j] + prior.noise * static_cast<float>(gram[k][j]);
      }
    }
    send_back(drug, weights, deltas);
  }
  add_to(&total, scale * loss);
  for (std::size_t k = 0; k < delta.rows; ++k) {
    for (std::size_t i = 0; i < delta.cols; ++i) row_of(delta, k)[i] = 2 * scale * deltas[i * size + k + 1];
  }
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(fit_readout);

void fit_readout(const DrugResponses& responses, const ReadoutPrior& prior, View states, View scratch,
                 View coefficients, View delta, float scale, Total& total) {
  HWY_DYNAMIC_DISPATCH(fit_readout)(responses, prior, states, scratch, coefficients, delta, scale, total);
}

}  // namespace oncoloom::compute
#endif
