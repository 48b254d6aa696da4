#include "oncoloom/compute/terms.hpp"

#include <hwy/cache_control.h>

#include <algorithm>

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/terms.cpp"
#include <hwy/foreach_target.h>

#include "compute/subsystem-inl.hpp"

// Dense work has a row for each neuron. Entries add up with a case's neurons side by side, "by case".
HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

using Entry = Wiring::Entry;
using Term = Wiring::Term;
using Neurons = hn::CappedTag<float, case_stride>;
constexpr Neurons dn;

/// The compiler then knows that no sweep has a tail.
HWY_INLINE std::size_t cases_in(const Term& term) { return term.cases / lanes * lanes; }

HWY_INLINE View by_neuron(float* address, const Term& term) {
  return {address, term_width, cases_in(term), cases_in(term)};
}

HWY_INLINE float* values_of(const Terms& terms, const Term& term) {
  return terms.values.address + term.first_case * case_stride;
}

HWY_INLINE Cases cases_of(const Terms& terms, const Term& term) {
  return {terms.cases.counts.col_range(term.first_case, term.cases),
          terms.cases.sums.col_range(term.first_case, term.cases), terms.cases.rows};
}

/// Rounds `count` up to whole vectors.
HWY_INLINE void clear(float* values, std::size_t count) {
  for (std::size_t i = 0; i < count; i += lanes) hn::Store(zeros(), df, values + i);
}

/// Both take one vector of cases, and have it by neuron in `tile`.
HWY_INLINE void load_tile(const float* by_case, Vec (&tile)[case_stride]) {
  for (std::size_t k = 0; k < case_stride; ++k) tile[k] = hn::Load(df, by_case + k * lanes);
  transpose_tile<case_stride>(tile);
}
HWY_INLINE void store_tile(Vec (&tile)[case_stride], float* by_case) {
  for (std::size_t k = term_width; k < case_stride; ++k) tile[k] = zeros();
  transpose_tile<lanes>(tile);
  for (std::size_t k = 0; k < case_stride; ++k) hn::Store(tile[k], df, by_case + k * lanes);
}

/// Neighbouring entries often come from one place, where each sum would wait for the last. So this takes
/// turns among the parts of a long list.
template <class Visit>
HWY_INLINE void interleaved(std::span<const Entry> entries, const Visit& visit) {
  constexpr std::size_t parts = 8;
  const std::size_t each = entries.size() < parts * parts ? 0 : entries.size() / parts;
  for (std::size_t i = 0; i < each; ++i) {
    for (std::size_t part = 0; part < parts; ++part) visit(entries[part * each + i]);
  }
  for (const Entry& entry : entries.subspan(parts * each)) visit(entry);
}

/// Most of a term's arrays are too short for the CPU to notice a stream, so each would wait for the memory.
template <class T>
HWY_INLINE void fetch(const T* first, std::size_t count, std::size_t most_lines = 24) {
  constexpr std::size_t line = 64;
  const auto* start = reinterpret_cast<const char*>(first);
  const std::size_t bytes = std::min(count * sizeof(T), most_lines * line);
  for (std::size_t i = 0; i < bytes; i += line) hwy::Prefetch(start + i);
  hwy::Prefetch(start + bytes);
}

HWY_INLINE void fetch_term(const Terms& terms, std::size_t t) {
  const Term& term = terms.wiring->terms()[t];
  if (t + 4 < terms.wiring->terms().size()) fetch(&term + 4, 1);
  fetch(terms.cases.counts.address + term.first_case, term.cases);
  fetch(terms.cases.sums.address + term.first_case, term.cases);
  fetch(term.mutations.data(), term.mutations.size());
  fetch(row_of(terms.gates, term.first_link), term.links);
  fetch(row_of(terms.direct, term.first_link), term.links * term_width);
  fetch(values_of(terms, term), term.cases * term_width);
}

/// In two steps, a few blocks apart: what the block points to, and what the term at its `other` end does.
HWY_INLINE void fetch_block(const Terms& terms, std::size_t b, Index Wiring::Block::* other) {
  const Wiring::Block& block = terms.wiring->blocks()[b];
  hwy::Prefetch(&terms.wiring->terms()[block.*other].first_case);
  fetch(block.entries.data(), block.entries.size());
  fetch(row_of(terms.blocks, b), terms.blocks.cols);
}
HWY_INLINE void fetch_child(const Terms& terms, Index t) {
  const Term& term = terms.wiring->terms()[t];
  fetch(values_of(terms, term), term.cases * term_width, 512);
  fetch(row_of(terms.units.moments, t * term_width), 2 * term_width);
  fetch(row_of(terms.units.weights.neurons, t * term_width), 3 * term_width);
}
HWY_INLINE void fetch_parent(const Terms& terms, Index b) {
  const Wiring::Block& block = terms.wiring->blocks()[b];
  const Term& term = terms.wiring->terms()[block.parent];
  if (4 * block.entries.size() >= term.cases && term.parents > 0)
    fetch(values_of(terms, term), term.cases * case_stride, 4096);
  fetch(row_of(terms.block_gradients, b), terms.blocks.cols);
}

HWY_INLINE void weigh(const Terms& terms, const Term& term) {
  const Cases cells = cases_of(terms, terms.wiring->terms().back());
  const Cases own = cases_of(terms, term);
  clear(own.counts.address, term.cases);
  clear(own.sums.address, term.cases);
  interleaved(term.members, [&](const Entry& member) {
    own.counts.address[member.to] += cells.counts.address[member.from];
    own.sums.address[member.to] += cells.sums.address[member.from];
  });
  Sums<2> altered;
  sweep(cases_in(term), [&](auto at) HWY_ATTR {
    altered.add(0, at.load(own.counts.address));
    altered.add(1, at.load(own.sums.address));
  });
  altered.finish();
  own.counts.address[0] = static_cast<float>(own.rows) - altered[0];
  own.sums.address[0] = static_cast<float>(terms.cases.sum - altered[1]);
}

HWY_INLINE void add_genes(const Terms& terms, const Term& term, float* inputs) {
  const float* gates = row_of(terms.gates, term.first_link);
  for (std::size_t first = 0; first < term_width; first += hn::Lanes(dn)) {
    const float* direct = row_of(terms.direct, term.first_link) + first;
    for (const Entry& entry : term.mutations) {
      float* sum = inputs + entry.to * case_stride + first;
      const auto weights = hn::LoadU(dn, direct + entry.from * term_width);
      hn::Store(hn::MulAdd(weights, hn::Set(dn, gates[entry.from]), hn::Load(dn, sum)), dn, sum);
    }
  }
}

/// What the child's case 0 sends goes to `common`, and the other cases' differences from that to `inputs`.
HWY_INLINE void add_child(const Terms& terms, Index b, float* sent, float* common, float* inputs) {
  const Wiring::Block& block = terms.wiring->blocks()[b];
  const Term& child = terms.wiring->terms()[block.child];
  const View squashed = by_neuron(values_of(terms, child), child);
  const Normalisation<term_width> normalisation(terms.units, block.child * term_width);
  const float* weights = row_of(terms.blocks, b);
  for (std::size_t i = 0; i < squashed.cols; i += lanes) {
    Vec tile[case_stride];
    for (std::size_t j = 0; j < term_width; ++j) {
      const Vec state = normalisation.of(j, hn::Load(df, row_of(squashed, j) + i));
      for (std::size_t k = 0; k < term_width; ++k) {
        const Vec weight = splat(weights[k * term_width + j]);
        tile[k] = j == 0 ? hn::Mul(weight, state) : hn::MulAdd(weight, state, tile[k]);
      }
    }
    store_tile(tile, sent + i * case_stride);
  }
  for (std::size_t first = 0; first < term_width; first += hn::Lanes(dn)) {
    const auto unaltered = hn::Load(dn, sent + first);
    hn::Store(hn::Add(hn::Load(dn, common + first), unaltered), dn, common + first);
    for (const Entry& entry : block.entries) {
      float* sum = inputs + entry.to * case_stride + first;
      const auto difference = hn::Sub(hn::Load(dn, sent + entry.from * case_stride + first), unaltered);
      hn::Store(hn::Add(hn::Load(dn, sum), difference), dn, sum);
    }
  }
}

void terms_forward(const Terms& terms, TermRange range, Statistics statistics, bool reweigh,
                   const View& scratch) {
  const std::vector<Term>& all = terms.wiring->terms();
  const std::vector<Wiring::Block>& blocks = terms.wiring->blocks();
  for (Index t = range.first; t < range.end; ++t) {
    const Term& term = all[t];
    if (t + 2 < range.end) fetch_term(terms, t + 2);
    if (reweigh && t + 2 < range.end) fetch(all[t + 2].members.data(), all[t + 2].members.size());
    if (reweigh && t + 1 < all.size()) weigh(terms, term);
    float* inputs = scratch.address;
    clear(inputs, term.cases * case_stride);
    add_genes(terms, term, inputs);
    HWY_ALIGN float common[case_stride]{};
    for (Index b = term.first_block; b < term.first_block + term.blocks; ++b) {
      if (b + 4 < blocks.size()) fetch_block(terms, b + 4, &Wiring::Block::child);
      if (b + 2 < blocks.size()) fetch_child(terms, blocks[b + 2].child);
      add_child(terms, b, inputs + term.cases * case_stride, common, inputs);
    }
    if (const View& bias = terms.units.weights.bias; !bias.empty()) {
      for (std::size_t k = 0; k < term_width; ++k) common[k] += *row_of(bias, t * term_width + k);
    }
    const View squashed = by_neuron(values_of(terms, term), term);
    for (std::size_t i = 0; i < squashed.cols; i += lanes) {
      Vec tile[case_stride];
      load_tile(inputs + i * case_stride, tile);
      for (std::size_t k = 0; k < term_width; ++k)
        hn::Store(tanh(hn::Add(tile[k], splat(common[k]))), df, row_of(squashed, k) + i);
    }
    find_moments<term_width>(terms.units, t * term_width, cases_of(terms, term), statistics, squashed);
  }
}

void term_state(const Terms& terms, Index t, const View& state) {
  const Term& term = terms.wiring->terms()[t];
  Normalisation<term_width>(terms.units, t * term_width)
      .apply(by_neuron(values_of(terms, term), term), state);
}

/// sums = for each case of the block's child, the sum of the parent's deltas.
HWY_INLINE void collect(const Terms& terms, const Wiring::Block& block, std::size_t cases, float* sums) {
  clear(sums, cases * case_stride);
  for (std::size_t first = 0; first < term_width; first += hn::Lanes(dn)) {
    const float* deltas = values_of(terms, terms.wiring->terms()[block.parent]) + first;
    interleaved(block.entries, [&](const Entry& entry) HWY_ATTR {
      float* sum = sums + entry.from * case_stride + first;
      hn::Store(hn::Add(hn::Load(dn, sum), hn::Load(dn, deltas + entry.to * case_stride)), dn, sum);
    });
  }
}

/// Sets the block's gradient, and adds to its child's `delta`.
HWY_INLINE void from_parent(const Terms& terms, Index b, View state, View received, float* sums, View delta) {
  const Wiring::Block& block = terms.wiring->blocks()[b];
  collect(terms, block, state.cols, sums);
  Sums<term_width> altered;
  for (std::size_t i = 0; i < state.cols; i += lanes) {
    Vec tile[case_stride];
    load_tile(sums + i * case_stride, tile);
    for (std::size_t k = 0; k < term_width; ++k) {
      altered.add(k, tile[k]);
      hn::Store(tile[k], df, row_of(received, k) + i);
    }
  }
  altered.finish();
  // Case 0 gets the rest of the parent's deltas, whose sum is the gradient of its bias.
  for (std::size_t k = 0; k < term_width; ++k) {
    const float rest = *row_of(terms.units.gradients.bias, block.parent * term_width + k) - altered[k];
    float* row = row_of(received, k);
    hn::Store(hn::IfThenElse(hn::FirstN(df, 1), splat(rest), hn::Load(df, row)), df, row);
  }
  for (std::size_t first = 0; first < term_width; first += 2) {
    const auto place = [first](std::size_t k, std::size_t j) { return k * term_width + first + j; };
    Vec weights[term_width][2];
    for (std::size_t k = 0; k < term_width; ++k) {
      for (std::size_t j = 0; j < 2; ++j) weights[k][j] = splat(row_of(terms.blocks, b)[place(k, j)]);
    }
    Sums<2 * term_width> products;
    sweep(state.cols, [&](auto at) HWY_ATTR {
      for (std::size_t j = 0; j < 2; ++j) {
        const Vec below = at.load(row_of(state, first + j));
        Vec own = at.load(row_of(delta, first + j));
        for (std::size_t k = 0; k < term_width; ++k) {
          products.add(2 * k + j, at.load(row_of(received, k)), below);
          own = hn::MulAdd(weights[k][j], at.load(row_of(received, k)), own);
        }
        at.store(own, row_of(delta, first + j));
      }
    });
    products.finish();
    for (std::size_t k = 0; k < term_width; ++k) {
      for (std::size_t j = 0; j < 2; ++j) row_of(terms.block_gradients, b)[place(k, j)] = products[2 * k + j];
    }
  }
}

/// Writes a little past the last row of `of_direct`, so the terms of a range must come in order.
HWY_INLINE void genes_backward(const Terms& terms, const Term& term, const float* deltas, float* sums,
                               float* of_gates, float* of_direct) {
  const std::size_t links = term.links;
  clear(sums, links * case_stride);
  for (std::size_t first = 0; first < term_width; first += hn::Lanes(dn)) {
    interleaved(term.mutations, [&](const Entry& entry) HWY_ATTR {
      float* sum = sums + entry.from * case_stride + first;
      hn::Store(hn::Add(hn::Load(dn, sum), hn::Load(dn, deltas + entry.to * case_stride + first)), dn, sum);
    });
  }
  const float* gates = row_of(terms.gates, term.first_link);
  const float* direct = row_of(terms.direct, term.first_link);
  for (std::size_t link = 0; link < links; ++link) {
    auto of_gate = hn::Zero(dn);
    for (std::size_t first = 0; first < term_width; first += hn::Lanes(dn)) {
      const auto sum = hn::Load(dn, sums + link * case_stride + first);
      of_gate = hn::MulAdd(sum, hn::LoadU(dn, direct + link * term_width + first), of_gate);
      hn::StoreU(hn::Mul(sum, hn::Set(dn, gates[link])), dn, of_direct + link * term_width + first);
    }
    of_gates[link] = sum_lanes(dn, of_gate);
  }
}

void terms_backward(const Terms& terms, TermRange range, float head_weight, const LinkGradients& gradients,
                    const View& scratch, Total& total) {
  const std::vector<Term>& all = terms.wiring->terms();
  const std::vector<Wiring::Block>& blocks = terms.wiring->blocks();
  const Indices& above = terms.wiring->above();
  for (Index t = range.first; t < range.end; ++t) {
    const Term& term = all[t];
    if (t + 2 < range.end) fetch_term(terms, t + 2);
    const std::size_t size = term.cases * case_stride;
    const View squashed = by_neuron(values_of(terms, term), term);
    const View state = by_neuron(scratch.address, term);
    const View delta = by_neuron(scratch.address + size, term);
    const View received = by_neuron(scratch.address + 2 * size, term);
    float* sums = scratch.address + 3 * size;
    Normalisation<term_width>(terms.units, t * term_width).apply(squashed, state);
    clear(delta.address, term_width * term.cases);
    for (std::size_t k = 0; k < term_width && t + 1 == all.size(); ++k)
      std::copy_n(row_of(terms.root_delta, k), term.cases, row_of(delta, k));
    for (Index i = term.first_parent; i < term.first_parent + term.parents; ++i) {
      if (i + 6 < above.size()) hwy::Prefetch(&blocks[above[i + 6]]);
      if (i + 4 < above.size()) fetch_block(terms, above[i + 4], &Wiring::Block::parent);
      if (i + 2 < above.size()) fetch_parent(terms, above[i + 2]);
      from_parent(terms, above[i], state, received, sums, delta);
    }

    const Cases cases = cases_of(terms, term);
    if (head_weight != 0) {
      add_to(&total, head_backward(terms.units, t, state, cases, head_weight, sums));
      head_to_neurons<term_width>(terms.units, t * term_width, state, sums, delta);
    }
    neurons_backward<term_width>(terms.units, t * term_width, cases, squashed, delta);
    float* by_case = term.blocks > 0 ? squashed.address : state.address;  // only children read it later
    for (std::size_t i = 0; i < delta.cols; i += lanes) {
      Vec tile[case_stride];
      for (std::size_t k = 0; k < term_width; ++k) tile[k] = hn::Load(df, row_of(delta, k) + i);
      store_tile(tile, by_case + i * case_stride);
    }
    const std::size_t row = term.first_link - all[range.first].first_link;
    genes_backward(terms, term, by_case, sums, row_of(gradients.gates, row), row_of(gradients.direct, row));
  }
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(terms_forward);
HWY_EXPORT(term_state);
HWY_EXPORT(terms_backward);

std::size_t term_scratch(std::size_t most_cases, std::size_t most_links) {
  // A child's case 0 may take it one group past the root.
  const std::size_t cases = Wiring::padded(most_cases + 1);
  return case_stride * (3 * cases + std::max(cases, Wiring::padded(most_links)));
}

void terms_forward(const Terms& terms, TermRange range, Statistics statistics, bool reweigh,
                   const View& scratch) {
  HWY_DYNAMIC_DISPATCH(terms_forward)(terms, range, statistics, reweigh, scratch);
}

void term_state(const Terms& terms, Index term, const View& state) {
  HWY_DYNAMIC_DISPATCH(term_state)(terms, term, state);
}

void terms_backward(const Terms& terms, TermRange range, float head_weight, const LinkGradients& gradients,
                    const View& scratch, Total& total) {
  HWY_DYNAMIC_DISPATCH(terms_backward)(terms, range, head_weight, gradients, scratch, total);
}

}  // namespace oncoloom::compute
#endif
