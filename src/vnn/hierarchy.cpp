#include "oncoloom/vnn/hierarchy.hpp"

#include <algorithm>
#include <numeric>

#include "oncoloom/compute/linear.hpp"

namespace oncoloom::vnn {

using compute::Tensor;
using compute::term_width;
using compute::View;

namespace {

/// Parents before children, but ascending within each run of unrelated terms: the CPU fetches memory ahead
/// only in that direction.
Indices parents_first(const Ontology& ontology) {
  Indices run_of(ontology.terms.size());
  Index run = 0;
  for (std::size_t term = 0; term < run_of.size(); ++term) {
    const Indices& children = ontology.children[term];
    if (!children.empty() && run_of[children.back()] == run) ++run;
    run_of[term] = run;
  }
  Indices order = all_indices(run_of.size());
  std::ranges::stable_sort(order, std::greater(), [&](Index term) { return run_of[term]; });
  return order;
}

}  // namespace

Hierarchy::Hierarchy(const Ontology& ontology, nn::Parameters& parameters, std::size_t max_cells, Bias bias,
                     Random* random)
    : ontology_(ontology),
      parents_(ontology.terms.size()),
      backward_order_(parents_first(ontology)),
      terms_(parameters, "terms", ontology.terms.size(), term_width, compute::padded_cases(max_cells),
             random),
      by_case_(compute::padded_cases(max_cells), compute::case_stride) {
  std::vector<std::size_t> link_fan_in;
  std::vector<std::size_t> block_fan_in;
  std::size_t most_genes = 0;
  Index inner_terms = 0;
  for (Index term = 0; term < ontology.terms.size(); ++term) {
    const std::size_t genes = ontology.annotations[term].size();
    const Indices& children = ontology.children[term];
    const std::size_t fan_in = term_width * children.size() + genes;
    link_fan_in.insert(link_fan_in.end(), genes, fan_in);
    for (const Index child : children) {
      parents_[child].push_back({term, static_cast<Index>(block_fan_in.size())});
      block_fan_in.push_back(fan_in);
    }
    first_link_.push_back(static_cast<Index>(link_fan_in.size()));
    first_block_.push_back(static_cast<Index>(block_fan_in.size()));
    delta_slot_.push_back(children.empty() ? 0 : ++inner_terms);
    most_genes = std::max(most_genes, genes);
  }
  const auto by_row = [&](const std::vector<std::size_t>& fan_in) {
    return small_uniform(random, [&fan_in](std::size_t row, std::size_t) { return fan_in[row]; });
  };
  const std::size_t links = link_fan_in.size();
  gates_ = &parameters.add("terms.gates", {links, 1}, small_uniform(random, ontology.genes.size()));
  // The authors' proximal step divides these by 1.001.
  direct_ = &parameters.add("terms.direct", {links, term_width}, by_row(link_fan_in), {.decay = 1e-3F});
  blocks_ =
      &parameters.add("terms.blocks", {block_fan_in.size(), term_width * term_width}, by_row(block_fan_in));
  if (bias == Bias::each_neuron) terms_.add_bias(parameters, "terms", {});
  deltas_ = Tensor((inner_terms + 1) * term_width, by_case_.rows);
  gate_gradients_ = Tensor(links, 1);
  direct_gradients_ = Tensor(links, term_width);
  block_gradients_ = Tensor(block_fan_in.size(), term_width * term_width);
  by_link_ = Tensor(most_genes, compute::case_stride);
}

void Hierarchy::penalise(double l0, double group_lasso) {
  gates_->penalty.l0 = static_cast<float>(l0);
  blocks_->penalty.group = static_cast<float>(group_lasso);
  gates_->keep_zeros = blocks_->keep_zeros = true;
}

void Hierarchy::load(const BitMatrix& genotypes, std::span<const Index> cells) {
  if (cases_ > 0 && std::ranges::equal(cells, loaded_cells_)) return;
  loaded_cells_.assign(cells.begin(), cells.end());
  cases_ = compute::padded_cases(cells.size());

  // A counting sort. Counts sit two places up, so that placing the carriers leaves each start in its own.
  Indices& starts = carrier_starts_;
  starts.assign(genotypes.cols() + 2, 0);
  for (const Index cell : cells) for_each_one(genotypes.row(cell), [&](Index gene) { ++starts[gene + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  carriers_.resize(starts.back());
  for (Index i = 0; i < cells.size(); ++i) {
    for_each_one(genotypes.row(cells[i]), [&](Index gene) { carriers_[starts[gene + 1]++] = i; });
  }

  first_mutation_.assign(1, 0);
  for (const Indices& genes : ontology_.annotations) {
    Index end = first_mutation_.back();
    for (const Index gene : genes) end += starts[gene + 1] - starts[gene];
    first_mutation_.push_back(end);
  }
  const std::size_t mutations = first_mutation_.back();
  if (mutations >= listed_.size()) {
    listed_.resize(mutations + mutations / 16 + 1);
    mutation_links_ = compute::IndexBuffer(listed_.size());
    mutation_cases_ = compute::IndexBuffer(listed_.size());
  }
  const auto list = [&](compute::IndexBuffer& to, auto append) {
    auto end = listed_.begin();
    for (const Indices& genes : ontology_.annotations) {
      for (Index link = 0; link < genes.size(); ++link) {
        end = append(end, link, starts[genes[link]], starts[genes[link] + 1] - starts[genes[link]]);
      }
    }
    to.assign(std::span(listed_).first(mutations));
  };
  list(mutation_links_,
       [](auto end, Index link, Index, Index count) { return std::fill_n(end, count, link); });
  list(mutation_cases_, [&](auto end, Index, Index first, Index count) {
    return std::copy_n(carriers_.begin() + first, count, end);
  });
}

compute::GeneLinks Hierarchy::gene_links(std::size_t term) const {
  const std::size_t mutations = first_mutation_[term + 1] - first_mutation_[term];
  const std::size_t links = first_link_[term + 1] - first_link_[term];
  return {mutation_links_.range(first_mutation_[term], mutations),
          mutation_cases_.range(first_mutation_[term], mutations),
          gates_->value.row_range(first_link_[term], links),
          direct_->value.row_range(first_link_[term], links)};
}

void Hierarchy::forward(const compute::Cases& cases, float momentum) const {
  for (std::size_t term = 0; term < ontology_.terms.size(); ++term) {
    const View input = terms_.input(term).left(cases_);
    compute::gene_input(gene_links(term), by_case_, input);
    std::size_t block = first_block_[term];
    for (const Index child : ontology_.children[term]) {
      compute::add_child(blocks_->value.row_range(block++, 1), state(child), input);
    }
    terms_.forward(term, cases, momentum);
  }
}

void Hierarchy::forward() const {
  const compute::FlushDenormals flush;
  forward({.shares = {.cols = cases_}}, -1);
}

void Hierarchy::backward(const compute::Cases& cases, float head_weight, nn::Optimiser& optimiser,
                         compute::Total& heads_loss) const {
  for (const Index term : backward_order_) {
    const View own = delta(term);
    if (term + 1 < ontology_.terms.size()) compute::fill(own, 0);
    for (const auto& [parent, block] : parents_[term]) {
      compute::add_child_backward(blocks_->value.row_range(block, 1), state(term), delta(parent),
                                  block_gradients_.row_range(block, 1), own);
    }
    terms_.backward(term, cases, head_weight, own, heads_loss);
    const compute::GeneLinks links = gene_links(term);
    compute::gene_input_backward(links, by_case_, by_link_, own,
                                 gate_gradients_.row_range(first_link_[term], links.gates.rows),
                                 direct_gradients_.row_range(first_link_[term], links.gates.rows));
  }
  optimiser.update(*gates_, gate_gradients_);
  optimiser.update(*direct_, direct_gradients_);
  optimiser.update(*blocks_, block_gradients_);
  terms_.update(optimiser);
}

}  // namespace oncoloom::vnn
