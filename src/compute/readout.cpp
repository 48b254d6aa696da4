#include "oncoloom/compute/readout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compute/targets.hpp"
#include "oncoloom/core/parallel.hpp"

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

/// One step of Gauss-Jordan elimination in place, which returns the pivot. All of them leave the inverse of
/// the leading block, the solution beside it, and in the corner the penalised sum of squares less the
/// responses' own.
HWY_INLINE double eliminate(double (&gram)[size][size], std::size_t pivot) {
  const WideRow dw;
  double column[size];
  for (std::size_t k = 0; k < size; ++k) column[k] = gram[k][pivot];
  const double value = gram[pivot][pivot];
  const auto inverse = hn::Set(dw, 1 / value);
  for (std::size_t first = 0; first < size; first += hn::Lanes(dw)) {
    const auto at_pivot =
        hn::Eq(hn::Iota(dw, static_cast<double>(first)), hn::Set(dw, static_cast<double>(pivot)));
    const auto scaled =
        hn::Mul(hn::IfThenElse(at_pivot, hn::Set(dw, 1), hn::Load(dw, gram[pivot] + first)), inverse);
    for (std::size_t k = 0; k < size; ++k) {
      const auto row = hn::IfThenZeroElse(at_pivot, hn::Load(dw, gram[k] + first));
      hn::Store(hn::NegMulAdd(hn::Set(dw, column[k]), scaled, row), dw, gram[k] + first);
    }
    hn::Store(scaled, dw, gram[pivot] + first);
  }
  return value;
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

HWY_INLINE void add_prior(const float* means, const double* penalties, double (&gram)[size][size]) {
  for (std::size_t k = 0; k < last; ++k) {
    gram[k][k] += penalties[k];
    gram[k][last] = gram[last][k] += penalties[k] * means[k];
    gram[last][last] += penalties[k] * means[k] * means[k];
  }
}

/// The gradient in z is twice (fitted fitted' + their covariance) z - response * fitted.
HWY_INLINE void gradient_weights(const double (&gram)[size][size], const float (&fitted)[size], float noise,
                                 float (&weights)[size][size]) {
  const hn::Rebind<float, WideRow> narrow;
  for (std::size_t first = 0; first < size; first += hn::Lanes(narrow)) {
    const auto own = hn::Load(narrow, fitted + first);
    for (std::size_t k = 0; k < last; ++k) {
      const auto covariance =
          hn::Mul(hn::Set(narrow, noise), hn::DemoteTo(narrow, hn::Load(WideRow(), gram[k] + first)));
      hn::Store(hn::MulAdd(hn::Set(narrow, fitted[k]), own, covariance), narrow, weights[k] + first);
    }
    hn::Store(hn::Neg(own), narrow, weights[last] + first);
  }
}

/// Returns the loss of `count` drugs from `first`. Unless `deltas` is null, adds half its gradient to them.
double fit_drugs(const DrugResponses& responses, const ReadoutPrior& prior, std::size_t first,
                 std::size_t count, const float* table, const View& coefficients, float* deltas) {
  // One drug's steps each wait for the last, so several drugs take each step in turn.
  constexpr std::size_t together = 4;
  double penalties[last];
  for (std::size_t k = 0; k < last; ++k) penalties[k] = prior.noise / prior.variances[k];
  const auto drug = [&, starts = responses.starts.address](std::size_t d) {
    return Measurements{responses.cases.address + starts[d], responses.values.address + starts[d],
                        starts[d + 1] - starts[d], table};
  };
  double loss = 0;
  for (std::size_t d = first; d < first + count; d += together) {
    const std::size_t some = std::min(together, first + count - d);
    HWY_ALIGN double grams[together][size][size];
    HWY_ALIGN float fitted[together][size]{};
    for (std::size_t i = 0; i < some; ++i) {
      add_up(drug(d + i), grams[i]);
      add_prior(row_of(prior.means, d + i), penalties, grams[i]);
    }
    double determinants = 1;
    for (std::size_t pivot = 0; pivot < last; ++pivot) {
      for (std::size_t i = 0; i < some; ++i) determinants *= eliminate(grams[i], pivot);
    }
    loss += prior.noise * std::log(determinants);
    for (std::size_t i = 0; i < some; ++i) {
      loss += grams[i][last][last];
      for (std::size_t k = 0; k < last; ++k)
        row_of(coefficients, d + i)[k] = fitted[i][k] = static_cast<float>(grams[i][k][last]);
    }
    for (std::size_t i = 0; i < some && deltas != nullptr; ++i) {
      HWY_ALIGN float weights[size][size];
      gradient_weights(grams[i], fitted[i], prior.noise, weights);
      send_back(drug(d + i), weights, deltas);
    }
  }
  return loss;
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(fit_drugs);

void fit_readout(const DrugResponses& responses, const ReadoutPrior& prior, View states, View scratch,
                 View coefficients, View delta, float scale, Total& total) {
  const std::size_t size = states.cols * case_stride;
  float* table = scratch.address;
  double loss = 0;
  for (std::size_t i = 0; i < states.cols; ++i) {
    table[i * case_stride] = 1;
    table[i * case_stride + readout_width] = 0;
    for (std::size_t k = 0; k < term_width; ++k) {
      const float state = table[i * case_stride + k + 1] = states.address[k * states.stride + i];
      loss += prior.state_penalty * state * state;
    }
  }
  // Each part of the drugs has deltas of its own, and must be worth those and a thread.
  const std::size_t drugs = coefficients.rows;
  const std::size_t work = responses.starts.address[drugs] - responses.starts.address[0] + 30 * drugs;
  const std::size_t parts = std::clamp<std::size_t>(work / (20 * states.cols + 20000), 1, readout_parts);
  std::array<double, readout_parts> losses{};
  const auto fit_part = [&](std::size_t part) {
    float* deltas = delta.empty() ? nullptr : table + (part + 1) * size;
    if (deltas != nullptr) std::fill_n(deltas, size, 0.0F);
    const std::size_t first = drugs * part / parts;
    losses[part] = HWY_DYNAMIC_DISPATCH(fit_drugs)(
        responses, prior, first, drugs * (part + 1) / parts - first, table, coefficients, deltas);
  };
  parallel_for(parts, std::cref(fit_part));
  *total.memory.as<double>() += scale * std::accumulate(losses.begin(), losses.end(), loss);
  if (delta.empty()) return;
  for (std::size_t j = 0; j < size; ++j) table[j] *= prior.state_penalty;
  for (std::size_t part = 1; part <= parts; ++part) {
    for (std::size_t j = 0; j < size; ++j) table[j] += table[part * size + j];
  }
  for (std::size_t k = 0; k < delta.rows; ++k) {
    for (std::size_t i = 0; i < delta.cols; ++i)
      delta.address[k * delta.stride + i] = 2 * scale * table[i * case_stride + k + 1];
  }
}

}  // namespace oncoloom::compute
#endif
