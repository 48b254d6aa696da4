#include "compute/cuda/operations.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "oncoloom/core/error.hpp"

namespace oncoloom::compute::cuda {
namespace {

template <class... Views>
bool are_aligned(const Views&... views) {
  return ((reinterpret_cast<std::uintptr_t>(views.address) % 16 == 0 && views.stride % 4 == 0) && ...);
}

Count count(std::size_t number) { return static_cast<Count>(number); }
double* address_of(Total* total) { return total != nullptr ? total->memory.as<double>() : nullptr; }

void push(const Operation& operation) {
  if (operation.out.rows > 0 && operation.out.cols > 0) queue->push(operation);
}

/// `from` may be larger than `to`.
Operation pass(View from, View to, Finish finish = Finish::store) {
  return {.kind = Kind::pass,
          .finish = finish,
          .aligned = are_aligned(from, to),
          .out = cells(to),
          .addend = cells(from)};
}

/// The product just pushed, if it made `values` and does no more with them.
Operation* maker_of(View values) {
  Operation* last = queue->last();
  const bool fits = last != nullptr && last->kind == Kind::product && last->finish == Finish::store &&
                    last->sums == nullptr && last->out == cells(values);
  return fits ? last : nullptr;
}

/// What will put `values` through `finish`: the product that makes them, or else a pass of its own.
Operation& finishing(View values, Finish finish, bool aligned) {
  Operation* operation = maker_of(values);
  if (operation == nullptr) {
    queue->push(pass(values, values));
    operation = queue->last();
  }
  operation->finish = finish;
  operation->aligned = operation->aligned && aligned;
  return *operation;
}

Curve curve_of(Activation activation) {
  switch (activation) {
    case Activation::elu:
      return Curve::elu;
    case Activation::softplus:
      return Curve::softplus;
    case Activation::sigmoid:
      return Curve::sigmoid;
    default:
      return Curve::bent;
  }
}

}  // namespace

Cells cells(View view) { return {view.address, count(view.rows), count(view.cols), count(view.stride)}; }

void* new_memory(std::size_t bytes) {
  const std::size_t floats = (bytes + 15) / 16 * 4 + 4;
  if (floats > std::numeric_limits<Count>::max() / 2) {
    throw Error("a matrix on the GPU may take 8 GB at most", "pass --device cpu");
  }
  auto* address = static_cast<float*>(allocate(floats * sizeof(float)));
  cuda::fill({address, 1, floats, floats}, 0);
  return address;
}

void upload_bytes(const void* from, std::size_t bytes, void* to) {
  queue->upload(from, 0, {static_cast<float*>(to), 1, count(bytes / sizeof(float))});
}

double take(Total& total) {
  const View halves{total.memory.as<float>(), 1, 2, 4};
  double sum = 0;
  queue->download(cells(halves), &sum, 0);
  cuda::fill(halves, 0);
  return sum;
}

void move_total(Total& from, Total& to) {
  queue->push({.kind = Kind::move_total, .a = {from.memory.as<float>()}, .total = address_of(&to)});
}

void multiply_add(Factor a, Factor b, View addend, View out) {
  if (a.view.empty()) {
    if (addend.address != out.address) push(pass(addend.empty() ? View() : addend, out));
    return;
  }
  // Only the shapes of `out` and of `a` count.
  const std::size_t inner = a.transpose ? a.view.rows : a.view.cols;
  const auto factor = [](Factor of, std::size_t rows, std::size_t cols) {
    if (of.transpose) std::swap(rows, cols);
    return Cells{of.view.address, count(rows), count(cols), count(of.view.stride), of.transpose};
  };
  Operation product = pass(addend.empty() ? View() : addend, out);
  product.kind = Kind::product;
  product.a = factor(a, out.rows, inner);
  product.b = factor(b, inner, out.cols);
  push(product);
}

// A layer's gradient is a product that has just read the same rows.
void sum_rows(View from, View sums) {
  if (from.empty()) return cuda::fill(sums.left(from.cols), 0);
  Operation* last = queue->last();
  if (last == nullptr || last->kind != Kind::product || last->finish != Finish::adam ||
      last->sums != nullptr || last->b != cells(from)) {
    queue->push({.kind = Kind::product,
                 .out = {nullptr, 0, count(from.cols)},
                 .a = {nullptr, 0, count(from.rows)},
                 .b = cells(from),
                 .updating = {}});
  }
  queue->last()->sums = sums.address;
}

View spelt_out(const SparseRows& x, IndexView rows, std::size_t first, std::size_t cols) {
  const View out = queue->spelt.take(rows.size, cols);
  cuda::fill(out, 0);
  push({.kind = Kind::mark_ones,
        .out = cells(out),
        .rows = rows.address,
        .ones = {x.starts.address, x.columns.address, count(first)}});
  return out;
}

void fill(View out, float value) {
  Operation operation = pass({}, out);
  operation.number = value;
  push(operation);
}

void copy(View from, View to) { push(pass(from, to)); }

void add(View from, View to) { push(pass(from, to, Finish::add)); }

void transpose(View from, View to) {
  push({.kind = Kind::transpose, .out = cells(to.top(from.cols).left(from.rows)), .a = cells(from)});
}

void gather_rows(View from, IndexView rows, View out) {
  Operation operation = pass(from, out.top(rows.size));
  operation.rows = rows.address;
  push(operation);
}

void gather_cols(View from, IndexView cols, View out) {
  push(
      {.kind = Kind::gather_cols, .out = cells(out.left(cols.size)), .a = cells(from), .rows = cols.address});
}

void activate(Activation activation, View values, View slopes, Dropout dropout) {
  if (values.empty()) return;
  finishing(values, Finish::activate, are_aligned(slopes)).activating = {
      cells(slopes),           curve_of(activation),     leak_of(activation), dropout.rate,
      count(dropout.all_cols), count(dropout.first_col), dropout.key};
}

void apply_slopes(View slopes, View gradient) {
  if (!gradient.empty()) finishing(gradient, Finish::slopes, are_aligned(slopes)).other = cells(slopes);
}

void bernoulli_loss(View logits, const BitTargets& targets, float scale, Total* total) {
  if (logits.empty()) return;
  Operation& operation = finishing(logits, Finish::bernoulli, true);
  operation.bernoulli = {targets.bits->words.as<Count>(), targets.rows.address,
                         count(targets.bits->words_per_row * sizeof(Word) / sizeof(Count)),
                         count(targets.first_col)};
  operation.number = scale;
  operation.total = address_of(total);
}

void squared_loss(View predicted, View targets, float scale, Total* total) {
  if (predicted.empty()) return;
  Operation& operation = finishing(predicted, Finish::squared, are_aligned(targets));
  operation.other = cells(targets);
  operation.number = scale;
  operation.total = address_of(total);
}

void gaussian_loss(View parameters, View targets, Total* total) {
  push({.kind = Kind::gaussian_loss,
        .number = sd_floor,
        .out = cells(parameters.top(targets.rows).left(targets.cols)),
        .a = cells(targets),
        .total = address_of(total)});
}

void sample_gaussian(View parameters, std::uint64_t key, View noise, View z, Total* total) {
  push({.kind = Kind::sample_gaussian,
        .number = sd_floor,
        .out = cells(z),
        .a = cells(parameters),
        .b = cells(noise),
        .total = address_of(total),
        .noise = {.key = key, .drawn = !noise.empty()}});
}

void sample_gaussian_backward(View parameters, View noise, View z_gradient) {
  push({.kind = Kind::sample_gaussian_backward,
        .number = sd_floor,
        .out = cells(parameters.top(noise.rows).left(noise.cols)),
        .a = cells(z_gradient),
        .b = cells(noise)});
}

void sample_concrete(View logits, float temperature, std::uint64_t key, std::size_t first_row, View weights) {
  push({.kind = Kind::softmax,
        .number = 1 / temperature,
        .out = cells(weights.top(logits.rows).left(logits.cols)),
        .a = cells(logits),
        .noise = {key, count(first_row), true}});
}

void softmax(View logits, View weights) {
  push({.kind = Kind::softmax,
        .number = 1,
        .out = cells(weights.top(logits.rows).left(logits.cols)),
        .a = cells(logits),
        .noise = {}});
}

void sample_concrete_backward(View weights, float temperature, View gradient) {
  push({.kind = Kind::softmax_backward,
        .number = 1 / temperature,
        .out = cells(gradient.top(weights.rows).left(weights.cols)),
        .a = cells(weights)});
}

void adam(const AdamStep& step, View gradient, View first_moment, View second_moment, View weights) {
  if (weights.empty()) return;
  if (first_moment.stride != weights.stride || second_moment.stride != weights.stride) {
    throw std::invalid_argument("the moments must be laid out as the weights are");
  }
  const Adam update{weights.address,
                    first_moment.address,
                    second_moment.address,
                    count(weights.stride),
                    step.rate,
                    step.beta1,
                    step.beta2,
                    step.epsilon,
                    step.l1,
                    step.l2,
                    step.keep_zeros};
  Operation* last = queue->last();
  if (last != nullptr && last->sums == gradient.address && weights.rows == 1 &&
      weights.cols == last->b.cols && last->updating.bias.weights == nullptr) {
    last->updating.bias = update;
    return;
  }
  finishing(gradient.top(weights.rows).left(weights.cols), Finish::adam,
            are_aligned(weights, first_moment, second_moment))
      .updating = {update};
}

void descend(View gradient, float rate, float scale, float threshold, View weights) {
  Operation operation = pass(gradient, weights, Finish::descend);
  operation.descent = {rate, scale, threshold};
  push(operation);
}

void add_absolute_sum(View weights, Total& total) {
  push({.kind = Kind::absolute_sum, .out = cells(weights), .total = address_of(&total)});
}

}  // namespace oncoloom::compute::cuda
