#include <algorithm>

#include "oncoloom/vnn/data.hpp"
#include "oncoloom/vnn/hierarchy.hpp"

// What pruning has left of a Hierarchy.
namespace oncoloom::vnn {
namespace {

using compute::term_width;
using compute::Wiring;

bool any_weight(std::span<const float> weights) {
  return std::ranges::any_of(weights, [](float weight) { return weight != 0; });
}

/// bias += block state, for a state that is the same in every case.
void fold_into(std::span<float> bias, std::span<const float> block, const Matrix<float>& state) {
  for (std::size_t k = 0; k < term_width; ++k) {
    for (std::size_t j = 0; j < term_width; ++j) bias[k] += block[k * term_width + j] * state(j, 0);
  }
}

void keep_rows(Archive& weights, const std::string& name, const Indices& rows) {
  weights.arrays[name] = weights.array<float>(name).select_rows(rows);
}

}  // namespace

Indices Hierarchy::survivors() const {
  const Matrix<float> blocks = compute::download(blocks_->value);
  const Matrix<float> gates = compute::download(gates_->value);
  const std::size_t count = ontology_.terms.size();
  std::vector<bool> varies(count);
  for (std::size_t term = 0; term < count; ++term) {
    const Wiring::Term& own = wiring_.terms()[term];
    if (any_weight(gates.flat().subspan(own.first_link, own.links))) varies[term] = true;
    for (const Index block : wiring_.above(term)) {
      if (varies[term] && any_weight(blocks.row(block))) varies[wiring_.blocks()[block].parent] = true;
    }
  }
  std::vector<bool> lives(count);
  lives.back() = true;
  for (std::size_t term = count - 1; term-- > 0;) {
    lives[term] = varies[term] && std::ranges::any_of(wiring_.above(term), [&](Index block) {
                    return lives[wiring_.blocks()[block].parent] && any_weight(blocks.row(block));
                  });
  }
  return indices_where(count, [&](Index term) { return lives[term]; });
}

Ontology Hierarchy::compact(Archive& weights) {
  forward();
  const Indices terms = survivors();
  const Indices place = positions_in(terms, ontology_.terms.size());
  const Matrix<float>& blocks = weights.array<float>("terms.blocks");
  const Matrix<float>& gates = weights.array<float>("terms.gates");
  weights.arrays.try_emplace("terms.bias", Matrix<float>(ontology_.terms.size() * term_width, 1));
  const std::span<float> biases = std::get<Matrix<float>>(weights.arrays["terms.bias"]).flat();

  Ontology left{.terms = pick(ontology_.terms, terms)};
  Indices kept_blocks;
  Indices kept_links;
  Indices kept_neurons;
  std::vector<bool> linked(ontology_.genes.size());
  for (const Index term : terms) {
    Indices& children = left.children.emplace_back();
    const Wiring::Term& wired = wiring_.terms()[term];
    for (Index block = wired.first_block; block < wired.first_block + wired.blocks; ++block) {
      const Index child = wiring_.blocks()[block].child;
      if (!any_weight(blocks.row(block))) continue;
      if (place[child] == absent) {
        fold_into(biases.subspan(term * term_width, term_width), blocks.row(block), state(child));
      } else {
        children.push_back(place[child]);
        kept_blocks.push_back(block);
      }
    }
    Indices& own = left.annotations.emplace_back();
    for (Index link = wired.first_link; link < wired.first_link + wired.links; ++link) {
      if (gates(link, 0) == 0) continue;
      linked[own.emplace_back(ontology_.annotations[term][link - wired.first_link])] = true;
      kept_links.push_back(link);
    }
    for (Index k = 0; k < term_width; ++k) kept_neurons.push_back(term * term_width + k);
  }
  const Indices genes = indices_where(linked.size(), [&](Index gene) { return linked[gene]; });
  const Indices gene_place = positions_in(genes, linked.size());
  left.genes = pick(ontology_.genes, genes);
  for (Indices& own : left.annotations) own = pick(gene_place, own);

  keep_rows(weights, "terms.blocks", kept_blocks);
  keep_rows(weights, "terms.heads", terms);
  for (const char* name : {"terms.gates", "terms.direct"}) keep_rows(weights, name, kept_links);
  for (const char* name : {"terms.neurons", "terms.running", "terms.bias"})
    keep_rows(weights, name, kept_neurons);
  return left;
}

}  // namespace oncoloom::vnn
