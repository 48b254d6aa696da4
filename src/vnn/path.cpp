#include "vnn/path.hpp"

#include <fmt/format.h>

#include <cmath>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/nn/palm.hpp"
#include "vnn/similarity.hpp"

namespace oncoloom::vnn {
namespace {

constexpr std::size_t training_epochs = 400;
constexpr std::size_t pretraining_epochs = 100;
constexpr std::size_t closing_epochs = 300;
constexpr std::size_t retraining_epochs = 5;
constexpr double retraining_rate = 0.3;  // of the first
constexpr int palm_steps = 3;
constexpr float max_step_size = 1;
constexpr double penalty_growth = 1.3;

std::unique_ptr<ReadoutNetwork> new_network(const Ontology& ontology, const BitMatrix& genotypes,
                                            const Measured& measured, Random random) {
  const Indices genes = varying_genes(genotypes);
  return std::make_unique<ReadoutNetwork>(
      ontology.with_genes(genes), genotypes.select(all_indices(genotypes.rows()), genes), measured, &random);
}

/// What each link's penalty is multiplied by. Private mutations fit the screened cell lines as well as any,
/// so equal penalties would keep links at random. These spare the genes with high `scores`, and the way
/// down to terms that are rich in them.
struct PenaltyWeights {
  PenaltyWeights(const Ontology& ontology, const std::vector<double>& scores) {
    const auto weight = [](double score) { return static_cast<float>(1 / (1 + std::max(0.0, score))); };
    const BitMatrix below = ontology.genes_below();
    std::vector<double> richest(ontology.terms.size());  // at or below each term
    for (std::size_t term = 0; term < richest.size(); ++term) {
      double sum = 0;
      for_each_one(below.row(term), [&](Index gene) { sum += scores[gene]; });
      richest[term] = sum / std::sqrt(std::max<double>(1, compute::count_ones(below.row(term))));
      for (const Index child : ontology.children[term]) {
        richest[term] = std::max(richest[term], richest[child]);
        blocks.push_back(weight(richest[child]));
      }
      // The threshold goes with the root of this penalty.
      for (const Index gene : ontology.annotations[term])
        gates.push_back(std::pow(weight(scores[gene]), 2.0F));
    }
  }

  std::vector<float> gates;
  std::vector<float> blocks;
};

Matrix<float> readout_weights(const Matrix<float>& coefficients, const Measured& measured,
                              const Markers& markers) {
  const double sd = std::sqrt(measured.variance);
  Matrix<float> weights(measured.drugs.size(), Readout::first_effect + markers.genes.size());
  for (std::size_t d = 0; d < weights.rows(); ++d) {
    for (std::size_t k = 0; k < coefficients.cols(); ++k) {
      weights(d, k) = static_cast<float>(sd * coefficients(d, k) + (k == Readout::level ? measured.mean : 0));
    }
    weights(d, Readout::mean) = static_cast<float>(measured.drug_means[d]);
    std::ranges::copy(markers.effects.row(d), weights.row(d).subspan(Readout::first_effect).begin());
  }
  return weights;
}

}  // namespace

Path::Path(const Screen& screen, const Indices& rows, const Options& options, Random random)
    : screen_(screen),
      options_(options),
      measured_(screen.data, rows),
      genotypes_(screen.data.genotypes.select_rows(measured_.cells)),
      search_(genotypes_, measured_),
      network_(new_network(screen.ontology, genotypes_, measured_, random)) {}

nn::History Path::adam(ReadoutNetwork& network, std::size_t epochs, double rate, Rate schedule,
                       Monitor& monitor) const {
  const std::size_t pairs = measured_.responses.size();
  const std::size_t drugs = measured_.drugs.size();
  const std::size_t batches = std::min(drugs, (pairs - 1) / options_.batch.value_or(pairs) + 1);
  nn::Adam optimiser(network.parameters(), {.rate = rate, .beta2 = 0.99});
  double sum = 0;
  double epoch = 0;
  nn::Trainee trainee{.parameters = &network.parameters()};
  trainee.step = [&](std::span<const Index> some, bool) {
    const double count = measured_.starts[some.back() + 1] - measured_.starts[some.front()];
    sum += count * network.step(optimiser, some.front(), static_cast<Index>(some.size()));
  };
  trainee.loss = [&] {
    network.update_prior();
    if (schedule == Rate::falling) optimiser.set_rate(rate * (1 - ++epoch / static_cast<double>(epochs)));
    return measured_.variance * std::exchange(sum, 0) / static_cast<double>(pairs);
  };
  Random unused(0);
  return nn::train(trainee, optimiser,
                   {.epochs = epochs,
                    .batch = (drugs - 1) / batches + 1,
                    .shuffle = false,
                    .first_epoch = history_.loss.size() + 1},
                   all_indices(drugs), unused, monitor);
}

void Path::start(Monitor&& monitor) {
  const bool prunes = options_.rounds > 0;
  history_ = adam(*network_, options_.epochs.value_or(prunes ? pretraining_epochs : training_epochs),
                  options_.lr, prunes ? Rate::constant : Rate::falling, monitor);
}

void Path::palm_round(std::size_t terms) {
  Hierarchy& hierarchy = network_->hierarchy();
  const double growth = std::min(1e20, std::pow(penalty_growth, round_++));
  hierarchy.penalise(growth * options_.l0, growth * options_.group_lasso);
  nn::BacktrackingStep on_gates(hierarchy.gates(), max_step_size, gate_step_);
  nn::BacktrackingStep on_blocks(hierarchy.blocks(), max_step_size, block_step_);
  PenaltyWeights weights(ontology(), pick(search_.standard_scores(), genes_left()));
  on_gates.weigh_rows(std::move(weights.gates));
  on_blocks.weigh_rows(std::move(weights.blocks));
  const auto pass = [&](nn::Optimiser& optimiser) { return network_->step(optimiser); };
  const auto loss = [&] { return network_->loss(); };
  // A step that would remove far more than was asked is shortened, unless only one link is to blame.
  int refusals = 0;
  const auto near_enough = [&] {
    return 5 * hierarchy.survivors().size() >= 4 * terms || ++refusals % 7 == 0;
  };
  for (int step = 0; step < palm_steps && hierarchy.survivors().size() > terms; ++step) {
    on_gates.take(pass, loss, near_enough);
    on_blocks.take(pass, loss, near_enough);
  }
  gate_step_ = on_gates.last_size();
  block_step_ = on_blocks.last_size();
}

void Path::prune_to(std::size_t terms, Monitor&& monitor) {
  const auto size = [&] { return static_cast<double>(ontology().terms.size()); };
  const double first = size();
  while (round_ < options_.rounds && ontology().terms.size() > terms) {
    palm_round(terms);
    const ReadoutNetwork::Saved saved = network_->compacted();
    network_.reset();  // so that the two are never held at once
    network_ = std::make_unique<ReadoutNetwork>(saved, measured_);
    monitor.detail(
        fmt::format("round {}: {} terms and {} genes are left", round_, size(), ontology().genes.size()));
    // The first few rounds remove little, and after them a round's time goes with its size.
    const double removed = std::min(1.0, (first - size()) / (first - static_cast<double>(terms)));
    const double done = (removed + std::min(1.0, static_cast<double>(round_) / 8)) / 2;
    Stage stage(monitor, done, done);
    history_.append(adam(*network_, retraining_epochs, retraining_rate * options_.lr, Rate::constant, stage));
  }
}

Indices Path::genes_left() const { return NameIndex(screen_.ontology.genes).find(ontology().genes); }

Markers Path::markers() const { return search_.fit(genes_left(), options_.markers); }

Archive Path::model(bool with_fingerprints, Monitor&& monitor) const {
  std::optional<ReadoutNetwork> copy;
  if (options_.rounds > 0) copy.emplace(network_->compacted(), measured_);
  ReadoutNetwork& network = copy ? *copy : *network_;
  nn::History history = history_;
  if (copy) history.append(adam(network, closing_epochs, options_.lr, Rate::falling, monitor));

  const Data& data = screen_.data;
  const SimilarDrugs similar(with_fingerprints ? data.fingerprints.select_rows(measured_.drugs)
                                               : BitMatrix(measured_.drugs.size(), 0),
                             measured_);
  const Matrix<float> prior_means = similar.expected(network.coefficients());
  Markers found = markers();
  Readout readout{
      .drugs = pick(data.drug_names, measured_.drugs),
      .weights = readout_weights(network.coefficients(&prior_means), measured_, found),
      .markers = NameIndex(network.ontology().genes).find(pick(screen_.ontology.genes, found.genes)),
      .marker_frequencies = std::move(found.frequencies),
      .cells = pick(data.cell_names, measured_.cells)};
  for (std::size_t cell = 0; cell < readout.cells.size(); ++cell) {
    readout.checksums.push_back(Readout::checksum(network.genotypes().row(cell)));
  }
  similar.add_to(readout);

  Archive archive;
  Description{network.ontology(), with_fingerprints ? screen_.bits : Names()}.store(archive);
  network.parameters().store(archive);
  readout.store(archive);
  Evidence{.slope = 1}.store(archive);
  history.store(archive);
  return archive;
}

}  // namespace oncoloom::vnn
