#include "oncoloom/vnn/hierarchy.hpp"

#include <algorithm>
#include <atomic>

#include "oncoloom/compute/linear.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::vnn {

using compute::Tensor;
using compute::term_width;
using compute::Wiring;

Hierarchy::Hierarchy(const Ontology& ontology, nn::Parameters& parameters, std::size_t max_cells, Bias bias,
                     Random* random)
    : ontology_(ontology),
      wiring_(ontology, max_cells),
      units_(parameters, "terms", ontology.terms.size(), term_width, random),
      block_gradients_(wiring_.blocks().size(), term_width * term_width),
      root_state_(term_width, Wiring::padded(max_cells)),
      root_delta_(term_width, Wiring::padded(max_cells)) {
  Indices link_fan_in;
  Indices block_fan_in;
  for (const Wiring::Term& term : wiring_.terms()) {
    const auto fan_in = static_cast<Index>(term_width * term.blocks + term.links);
    link_fan_in.insert(link_fan_in.end(), term.links, fan_in);
    block_fan_in.insert(block_fan_in.end(), term.blocks, fan_in);
  }
  const auto by_row = [&](const Indices& fan_in) {
    return small_uniform(random, [&fan_in](std::size_t row, std::size_t) { return fan_in[row]; });
  };
  gates_ = &parameters.add("terms.gates", {wiring_.links(), 1}, small_uniform(random, ontology.genes.size()));
  // The authors' proximal step divides these by 1.001.
  direct_ =
      &parameters.add("terms.direct", {wiring_.links(), term_width}, by_row(link_fan_in), {.decay = 1e-3F});
  blocks_ =
      &parameters.add("terms.blocks", {block_fan_in.size(), term_width * term_width}, by_row(block_fan_in));
  if (bias == Bias::each_neuron) units_.add_bias(parameters, "terms", {});
  terms_ = {&wiring_, units_.arrays(), gates_->value, direct_->value, blocks_->value, block_gradients_};
  terms_.root_delta = root_delta_;
  divide_work(max_cells);
}

double Hierarchy::training_bytes(const Ontology& ontology, const BitMatrix& genotypes) {
  const auto cells = static_cast<double>(genotypes.rows());
  const Indices carriers = genotypes.column_counts();
  std::vector<double>
      altered;  // the cell lines with an altered gene below each term, if genes are independent
  double entries = 0;
  double weights = 0;
  for (std::size_t term = 0; term < ontology.terms.size(); ++term) {
    double none = 1;
    const auto add = [&](double count, double more_weights) {
      none *= 1 - count / cells;
      entries += count;
      weights += more_weights;
    };
    for (const Index gene : ontology.annotations[term]) add(carriers[gene], term_width + 1);
    for (const Index child : ontology.children[term]) add(altered[child], term_width * term_width);
    // A case takes ten floats, but about two of these cell lines share one.
    entries += 6 * altered.emplace_back(cells * (1 - none)) + 10 * Wiring::case_group;
    weights += 7 * term_width;
  }
  return sizeof(float) * (entries + 6 * weights);
}

void Hierarchy::divide_work(std::size_t max_cells) {
  // In about a tenth of a nanosecond. A share must be worth handing to another thread.
  constexpr std::size_t least_work = 400'000;
  std::size_t work = 0;
  for (Index t = 0; t < ontology_.terms.size(); ++t) {
    const Indices& children = ontology_.children[t];
    if (t == 0 || (!children.empty() && children.back() >= levels_.back().front().terms.first))
      levels_.emplace_back();
    if (levels_.back().empty() || work >= least_work) {
      levels_.back().push_back({{t, t}});
      work = 0;
    }
    const Wiring::Term& term = wiring_.terms()[t];
    work += (8 + term.links / 4 + 4 * (term.blocks + term.parents)) * (max_cells + 100);
    compute::TermRange& range = levels_.back().back().terms;
    ++range.end;
    most_links_ = std::max(most_links_, links_of(range));
  }
}

std::size_t Hierarchy::links_of(compute::TermRange range) const {
  const Wiring::Term& last = wiring_.terms()[range.end - 1];
  return last.first_link + last.links - wiring_.terms()[range.first].first_link;
}

template <class Work>
void Hierarchy::for_each_share(Direction direction, const Work& work) {
  const auto threads = static_cast<std::size_t>(thread_count());
  if (workspaces_.size() < threads) workspaces_.resize(threads);
  for (std::size_t k = 0; k < levels_.size(); ++k) {
    std::vector<Share>& shares = levels_[direction == Direction::up ? k : levels_.size() - 1 - k];
    std::atomic<std::size_t> next = 0;
    const auto take_turns = [&](std::size_t worker) {
      const compute::FlushDenormals flush;
      Workspace& own = workspaces_[worker];
      for (std::size_t i = next++; i < shares.size(); i = next++) {
        if (own.for_passes.empty()) {
          own = {.for_passes = Tensor(1, compute::term_scratch(root_state_.cols, most_links_)),
                 .gate_gradients = Tensor(most_links_, 1),
                 .direct_gradients = Tensor(most_links_, term_width)};
        }
        work(shares[i], own);
      }
    };
    parallel_for(std::min(threads, shares.size()), std::cref(take_turns));
  }
}

void Hierarchy::penalise(double l0, double group_lasso) {
  gates_->penalty.l0 = static_cast<float>(l0);
  blocks_->penalty.group = static_cast<float>(group_lasso);
  gates_->keep_zeros = blocks_->keep_zeros = true;
}

void Hierarchy::load(const BitMatrix& genotypes, std::span<const Index> cells) {
  if (!values_.empty() && std::ranges::equal(cells, loaded_cells_)) return;
  loaded_cells_.assign_range(cells);
  wiring_.list_carriers(genotypes, cells);
  for_each_share(Direction::up,
                 [&](const Share& share, Workspace& own) { wiring_.find_cases(share.terms, own.for_cases); });
  if (const std::size_t cases = wiring_.number_cases(); cases > values_.rows) {
    const std::size_t room = Wiring::padded(values_.empty() ? cases : cases + cases / 8);
    values_ = {};  // so that the two are never held at once
    terms_.values = values_ = Tensor(room, compute::case_stride);
    cases_ = Tensor(2, room);
    terms_.cases = {cases_.top(1), cases_.row_range(1, 1)};
  }
  compute::fill(root_delta_, 0);
  reweigh_ = false;
}

void Hierarchy::weigh(const compute::Cases& cells) {
  const Wiring::Term& root = wiring_.terms().back();
  compute::fill(cases_.col_range(root.first_case, root.cases), 0);
  compute::copy(cells.counts, terms_.cases.counts.col_range(root.first_case, cells.counts.cols));
  compute::copy(cells.sums, terms_.cases.sums.col_range(root.first_case, cells.sums.cols));
  terms_.cases.rows = cells.rows;
  terms_.cases.sum = cells.sum;
  reweigh_ = true;
}

void Hierarchy::forward(compute::Statistics statistics) {
  for_each_share(Direction::up, [&](const Share& share, Workspace& own) {
    compute::terms_forward(terms_, share.terms, statistics, reweigh_, own.for_passes);
  });
  reweigh_ = false;
  compute::term_state(terms_, static_cast<Index>(ontology_.terms.size() - 1), root_state_);
}

Matrix<float> Hierarchy::state(std::size_t term) const {
  const Tensor by_case(term_width, wiring_.terms()[term].cases);
  compute::term_state(terms_, static_cast<Index>(term), by_case);
  return compute::download(by_case).select(all_indices(term_width), wiring_.cases_of(term));
}

void Hierarchy::backward(float head_weight, nn::Optimiser& optimiser) {
  for_each_share(Direction::down, [&](Share& share, Workspace& own) {
    const auto [first, end] = share.terms;
    const std::size_t links = links_of(share.terms);
    const compute::LinkGradients gradients{own.gate_gradients.top(links), own.direct_gradients.top(links)};
    compute::terms_backward(terms_, share.terms, head_weight, gradients, own.for_passes, share.heads_loss);
    optimiser.update_rows(*gates_, gradients.gates, wiring_.terms()[first].first_link);
    optimiser.update_rows(*direct_, gradients.direct, wiring_.terms()[first].first_link);
    units_.update(optimiser, first, end - first);
  });
  optimiser.update(*blocks_, block_gradients_);
}

double Hierarchy::take_heads_loss() {
  double sum = 0;
  for (std::vector<Share>& shares : levels_) {
    for (Share& share : shares) sum += share.heads_loss.take();
  }
  return sum;
}

}  // namespace oncoloom::vnn
