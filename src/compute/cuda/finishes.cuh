#pragma once

#include "compute/cuda/cells.cuh"
#include "compute/cuda/functions.cuh"

/// Each Finish, on a quad. fetch() reads what else it needs, so that several quads' reads can be under way
/// together; the call then writes the results, and returns its share of the total.
namespace oncoloom::compute::cuda {

struct Nothing {};

template <bool Aligned>
struct Stored {
  Cells out;

  __device__ Nothing fetch(Spot) const { return {}; }
  __device__ float operator()(Spot spot, const Quad& values, Nothing = {}) const {
    store<Aligned>(values, cell(out, spot.row, spot.col), spot.count);
    return 0;
  }
};

/// out = function(value, other), where function also adds to a sum.
template <bool Aligned, class Function>
struct Paired {
  Cells out;
  Cells other;
  Function function;

  __device__ Quad fetch(Spot spot) const {
    return load<Aligned>(cell(other, spot.row, spot.col), spot.count);
  }
  __device__ float operator()(Spot spot, Quad values, const Quad& others) const {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      float term = 0;
      values.at[i] = function(values.at[i], others.at[i], term);
      if (i < spot.count) sum += term;
    }
    Stored<Aligned>{out}(spot, values);
    return sum;
  }
};

template <bool Aligned, class Function>
__device__ inline Paired<Aligned, Function> paired(const Cells& out, const Cells& other, Function function) {
  return {out, other, function};
}

template <bool Aligned>
struct Activated {
  Cells out;
  Activating how;

  __device__ Nothing fetch(Spot) const { return {}; }
  __device__ float operator()(Spot spot, Quad values, Nothing) const {
    Quad slopes;
    const auto each = [&](const auto& function) {
#pragma unroll
      for (int i = 0; i < 4; ++i) function(values.at[i], slopes.at[i], i);
    };
    if (how.curve == Curve::bent) {
      each([&](float& x, float& slope, int) { x *= slope = x > 0 ? 1 : how.leak; });
    } else if (how.curve == Curve::elu) {
      each([](float& x, float& slope, int) {
        slope = __expf(x > 0 ? 0 : x);
        x = x > 0 ? x : slope - 1;
      });
    } else {
      each([&](float& x, float& slope, int) {
        const Logistic logistic(x);
        const float sigmoid = logistic.sigmoid();
        x = how.curve == Curve::softplus ? logistic.softplus() : sigmoid;
        slope = how.curve == Curve::softplus ? sigmoid : fmaf(-sigmoid, sigmoid, sigmoid);
      });
    }
    if (how.dropout > 0) {
      const float boost = __fdividef(1, 1 - how.dropout);
      each([&](float& x, float& slope, int i) {
        const float draw = random_uniform(how.key, spot.row * how.all_cols + how.first_col + spot.col + i);
        x *= draw < how.dropout ? 0 : boost;
        slope *= draw < how.dropout ? 0 : boost;
      });
    }
    Stored<Aligned>{how.slopes}(spot, slopes);
    return Stored<Aligned>{out}(spot, values);
  }
};

template <bool Aligned>
struct CrossEntropy {
  Cells out;
  Bernoulli targets;
  float scale;
  bool with_sum;

  __device__ Count fetch(Spot spot) const {
    if (spot.count <= 0) return 0;
    const std::size_t row = global(targets.rows)[spot.row];
    return global(targets.words)[row * targets.words_per_row + (targets.first_col + spot.col) / 32];
  }
  __device__ float operator()(Spot spot, Quad values, Count word) const {
    const Count bits = word >> (targets.first_col + spot.col) % 32;
    float sum = 0;
    if (with_sum) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (i < spot.count) sum += Logistic((bits >> i & 1) != 0 ? -values.at[i] : values.at[i]).softplus();
      }
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const bool is_one = (bits >> i & 1) != 0;
      values.at[i] = __fdividef(is_one ? -scale : scale, 1 + __expf(is_one ? values.at[i] : -values.at[i]));
    }
    Stored<Aligned>{out}(spot, values);
    return scale * sum;
  }
};

template <bool Aligned>
struct Updated {
  Adam step;

  struct State {
    Quad weights, first, second;
  };
  __device__ State fetch(Spot spot) const {
    const Count at = spot.row * step.stride + spot.col;
    return {load<Aligned, Reuse::late>(global(step.weights) + at, spot.count),
            load<Aligned, Reuse::late>(global(step.first_moment) + at, spot.count),
            load<Aligned, Reuse::late>(global(step.second_moment) + at, spot.count)};
  }
  __device__ float operator()(Spot spot, const Quad& gradients, State state) const {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      float& w = state.weights.at[i];
      float& m = state.first.at[i];
      float& v = state.second.at[i];
      float g = fmaf(step.l2, w, gradients.at[i]) + (w == 0 ? 0 : copysignf(step.l1, w));
      if (step.keep_zeros && w == 0) g = 0;
      m = fmaf(step.beta1, m, (1 - step.beta1) * g);
      v = fmaf(step.beta2, v, (1 - step.beta2) * g * g);
      w = fmaf(-step.rate, __fdividef(m, sqrtf(v) + step.epsilon), w);
    }
    const Count at = spot.row * step.stride + spot.col;
    store<Aligned, Reuse::late>(state.weights, global(step.weights) + at, spot.count);
    store<Aligned, Reuse::late>(state.first, global(step.first_moment) + at, spot.count);
    store<Aligned, Reuse::late>(state.second, global(step.second_moment) + at, spot.count);
    return 0;
  }
};

/// Calls use() with the operation's finish. A product never has the first two.
template <bool Aligned, Kind Of, class Use>
__device__ inline void with_finish(const Operation& operation, const Use& use) {
  const Cells& out = operation.out;
  if constexpr (Of == Kind::pass) {
    if (operation.finish == Finish::add) {
      return use(paired<Aligned>(out, out, [](float value, float old, float&) { return old + value; }));
    }
    if (operation.finish == Finish::descend) {
      return use(paired<Aligned>(out, out, [how = operation.descent](float gradient, float old, float&) {
        const float weight = fmaf(-how.rate, gradient, old) * how.scale;
        return fabsf(weight) < how.threshold ? 0 : weight;
      }));
    }
  }
  switch (operation.finish) {
    case Finish::activate:
      return use(Activated<Aligned>{out, operation.activating});
    case Finish::slopes:
      return use(paired<Aligned>(out, operation.other,
                                 [](float value, float slope, float&) { return value * slope; }));
    case Finish::bernoulli:
      return use(
          CrossEntropy<Aligned>{out, operation.bernoulli, operation.number, operation.total != nullptr});
    case Finish::squared:
      return use(paired<Aligned>(out, operation.other,
                                 [scale = operation.number](float value, float target, float& term) {
                                   term = scale * (value - target) * (value - target);
                                   return 2 * scale * (value - target);
                                 }));
    case Finish::adam:
      return use(Updated<Aligned>{operation.updating.weights});
    default:
      return use(Stored<Aligned>{out});
  }
}

}  // namespace oncoloom::compute::cuda
