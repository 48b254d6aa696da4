#include "oncoloom/compute/scores.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/scores.cpp"
#include <hwy/foreach_target.h>

#include "compute/abreast-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

// Each lane has a column. A key is a logit widened to a double, with the truth in the last of the bits that
// this adds, so that one sort without branches orders both.

HWY_INLINE Eight truth_bit() { return hn::BitCast(d8, hn::Set(hn::RebindToUnsigned<decltype(d8)>(), 1)); }

/// Returns the columns' summed cross-entropies.
HWY_INLINE Eight make_keys(const Matrix<float>& logits, const BitMatrix& truth, std::size_t first,
                           double* keys) {
  const hn::Rebind<float, decltype(d8)> narrow;
  const std::size_t count = std::min(eight_lanes, logits.cols() - first);
  std::array<float, eight_lanes> tail{};
  LogLosses losses;
  for (std::size_t i = 0; i < logits.rows(); ++i) {
    const float* from = &logits(i, first);
    if (count < eight_lanes) {
      std::copy_n(from, count, tail.data());
      from = tail.data();
    }
    const Eight logit = hn::PromoteTo(d8, hn::LoadU(narrow, from));
    const auto is_one = lanes_as_mask(truth.row(i)[first / word_bits] >> (first % word_bits), 0);
    losses.add(hn::IfThenElse(is_one, hn::Neg(logit), logit), LogLosses::decay(logit));
    if ((i + 1) % LogLosses::run == 0) losses.end_run();
    // The sum changes only zeros, which would differ by their sign, and become denormal by the last bit.
    const Eight key = hn::Add(logit, hn::Set(d8, 1e-100));
    hn::Store(hn::Or(hn::AndNot(truth_bit(), key), hn::IfThenElseZero(is_one, truth_bit())), d8,
              keys + i * eight_lanes);
  }
  losses.end_run();
  return losses.total;
}

/// Batcher's merge exchange (Knuth's algorithm 5.2.2M), largest first.
HWY_INLINE void sort_keys(double* keys, std::size_t count) {
  const std::size_t half = std::bit_ceil(count) / 2;
  for (std::size_t p = half; p > 0; p /= 2) {
    for (std::size_t q = half, start = 0, gap = p; gap > 0; gap = q - p, q /= 2, start = p) {
      // Through the positions whose bit p is that of `start`.
      for (std::size_t i = start; i + gap < count; i = (((i | p) + 1) & ~p) | start) {
        double* upper = keys + i * eight_lanes;
        double* lower = upper + gap * eight_lanes;
        const Eight a = hn::Load(d8, upper);
        const Eight b = hn::Load(d8, lower);
        hn::Store(hn::Max(a, b), d8, upper);
        hn::Store(hn::Min(a, b), d8, lower);
      }
    }
  }
}

/// The areas under the curves, not yet divided by the sizes of the classes.
struct Areas {
  Eight positives;
  Eight roc;
  Eight steps;
  Eight lines;  ///< Twice the area.

  HWY_INLINE Areas(const double* keys, std::size_t count)
      : positives(hn::Zero(d8)), roc(positives), steps(positives), lines(positives) {
    const Eight one = hn::Set(d8, 1);
    // These three are as the last run of ties left them.
    Eight earlier_positives = positives;
    Eight earlier_negatives = positives;
    Eight earlier_precision = one;
    for (std::size_t i = 0; i < count; ++i) {
      const Eight key = hn::Load(d8, keys + i * eight_lanes);
      const Eight score = hn::AndNot(truth_bit(), key);
      const auto is_negative = hn::Eq(key, score);
      const auto is_tied =
          i + 1 < count ? hn::Eq(score, hn::AndNot(truth_bit(), hn::Load(d8, keys + (i + 1) * eight_lanes)))
                        : hn::FirstN(d8, 0);
      positives = hn::Add(positives, hn::IfThenZeroElse(is_negative, one));
      const Eight called = hn::Set(d8, static_cast<double>(i + 1));
      const Eight negatives = hn::Sub(called, positives);
      const Eight precision = hn::Div(positives, called);
      const Eight new_positives = hn::IfThenZeroElse(is_tied, hn::Sub(positives, earlier_positives));
      const Eight new_negatives = hn::IfThenZeroElse(is_tied, hn::Sub(negatives, earlier_negatives));
      roc = hn::MulAdd(new_negatives, hn::MulAdd(new_positives, hn::Set(d8, 0.5), earlier_positives), roc);
      steps = hn::MulAdd(new_positives, precision, steps);
      lines = hn::MulAdd(new_positives, hn::Add(precision, earlier_precision), lines);
      earlier_positives = hn::Add(earlier_positives, new_positives);
      earlier_negatives = hn::Add(earlier_negatives, new_negatives);
      earlier_precision = hn::IfThenElse(is_tied, earlier_precision, precision);
    }
  }
};

HWY_INLINE std::array<double, eight_lanes> unpacked(Eight values) {
  std::array<double, eight_lanes> all{};
  hn::StoreU(values, d8, all.data());
  return all;
}

void score_columns(const Matrix<float>& logits, const BitMatrix& truth, std::size_t first,
                   std::span<BinaryScores> scores) {
  const auto rows = static_cast<double>(logits.rows());
  const Memory memory(logits.rows() * sizeof(Eight));
  auto* keys = memory.as<double>();
  for (std::size_t done = 0; done < scores.size(); done += eight_lanes) {
    const auto losses = unpacked(make_keys(logits, truth, first + done, keys));
    sort_keys(keys, logits.rows());
    const Areas areas(keys, logits.rows());
    for (std::size_t k = 0; k < std::min(eight_lanes, scores.size() - done); ++k) {
      BinaryScores& score = scores[done + k] = {losses[k] / rows};
      const double positives = unpacked(areas.positives)[k];
      if (positives == 0 || positives == rows) continue;
      score.auroc = unpacked(areas.roc)[k] / (positives * (rows - positives));
      score.aupr = unpacked(areas.steps)[k] / positives;
      score.trapezoid_aupr = unpacked(areas.lines)[k] / (2 * positives);
    }
  }
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(score_columns);

void score_columns(const Matrix<float>& logits, const BitMatrix& truth, std::size_t first,
                   std::span<BinaryScores> scores) {
  HWY_DYNAMIC_DISPATCH(score_columns)(logits, truth, first, scores);
}

}  // namespace oncoloom::compute
#endif
