#include "oncoloom/loa/ancestry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "loa/genes.hpp"
#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/learn/cluster.hpp"
#include "oncoloom/learn/spectral.hpp"

namespace oncoloom::loa {
namespace {

constexpr std::size_t max_scanned = 100000;
constexpr std::size_t min_markers = 200;
constexpr std::size_t max_markers = 5000;
constexpr double min_frequency = 0.05;
constexpr double max_correlation = 0.45;
constexpr std::size_t linkage_window = 50;
constexpr std::size_t components = 4;
constexpr std::size_t max_strata = 8;
constexpr std::size_t samples_per_stratum = 100;

struct Marker {
  std::vector<Word> carriers;  ///< Over all genotype columns, with those not in use cleared.
  double frequency = 0;

  [[nodiscard]] double sd() const { return std::sqrt(frequency * (1 - frequency)); }
};

template <class T>
std::vector<T> evenly_spaced(std::vector<T> items, std::size_t most) {
  const std::size_t count = items.size();
  if (count <= most) return items;
  for (std::size_t i = 1; i < most; ++i) std::swap(items[i], items[i * count / most]);
  items.resize(most);
  return items;
}

std::vector<Marker> find_markers(const io::Genotypes& genotypes, const Indices& columns) {
  constexpr std::size_t chunk = 256;
  std::vector<Word> in_use(words_for(genotypes.samples.size()));
  for (const Index column : columns) set_bit(in_use, column);
  const auto samples = static_cast<double>(columns.size());
  // The sex chromosomes would sort the samples by sex.
  Indices variants = in_genome_order(genotypes.variants());
  std::erase_if(variants, [&](Index v) {
    return genotypes.variants()[v].chromosome == "Y" || genotypes.variants()[v].chromosome == "X";
  });
  variants = evenly_spaced(std::move(variants), max_scanned);

  std::vector<Marker> markers;
  for (std::size_t first = 0; first < variants.size(); first += chunk) {
    const io::Carriers read =
        genotypes.read(std::span(variants).subspan(first, std::min(chunk, variants.size() - first)));
    for (std::size_t v = 0; v < read.bits.rows(); ++v) {
      Marker marker{in_use};
      std::ranges::transform(read.bits.row(v), in_use, marker.carriers.begin(), std::bit_and());
      marker.frequency = compute::count_ones(marker.carriers) / samples;
      if (std::min(marker.frequency, 1 - marker.frequency) < min_frequency || is_poorly_called(read, v)) {
        continue;
      }
      const auto is_linked = [&](const Marker& other) {
        const double both = compute::count_shared(marker.carriers, other.carriers) / samples;
        const double covariance = both - marker.frequency * other.frequency;
        return std::abs(covariance) >= max_correlation * marker.sd() * other.sd();
      };
      if (std::ranges::none_of(std::span(markers).last(std::min(linkage_window, markers.size())),
                               is_linked)) {
        markers.push_back(std::move(marker));
      }
    }
  }
  return evenly_spaced(std::move(markers), max_markers);
}

/// components x samples: principal component scores of the standardised markers.
Matrix<double> principal_components(const std::vector<Marker>& markers, const Indices& columns) {
  // Samples are renumbered into id order, so that no sum depends on the order of the file.
  BitMatrix carriers(markers.size(), markers.front().carriers.size() * word_bits);
  for (std::size_t m = 0; m < markers.size(); ++m) {
    std::ranges::copy(markers[m].carriers, carriers.row(m).begin());
  }
  carriers = carriers.select(all_indices(markers.size()), columns);

  const auto scores_of = [&](std::span<const double> loadings, std::span<double> scores) {
    double offset = 0;
    for (std::size_t m = 0; m < markers.size(); ++m) {
      const double weight = loadings[m] / markers[m].sd();
      for_each_one(carriers.row(m), [&](Index i) { scores[i] += weight; });
      offset += weight * markers[m].frequency;
    }
    for (double& score : scores) score -= offset;
  };
  const auto covariance_times = [&](const Matrix<double>& loadings) {
    std::vector<double> scores(columns.size());
    scores_of(loadings.row(0), scores);
    Matrix<double> product(1, markers.size());
    for (std::size_t m = 0; m < markers.size(); ++m) {
      double sum = 0;  // the scores add up to zero, so the marker needs no centring
      for_each_one(carriers.row(m), [&](Index i) { sum += scores[i]; });
      product(0, m) = sum / markers[m].sd();
    }
    return product;
  };
  const Matrix<double> loadings = learn::leading_eigenvectors(
      covariance_times, markers.size(), {.rank = components, .tolerance = 1e-4, .max_steps = 40});
  Matrix<double> scores(components, columns.size());
  for (std::size_t k = 0; k < components; ++k) scores_of(loadings.row(k), scores.row(k));
  return scores;
}

}  // namespace

Indices infer_strata(const io::Genotypes& genotypes, const Indices& columns, Random random,
                     Monitor& monitor) {
  const std::vector<Marker> markers = find_markers(genotypes, columns);
  if (markers.size() < min_markers) {
    throw InputError(
        fmt::format("{}: inferring ancestry needs {} common, unlinked variants, but there are {}",
                    genotypes.source, min_markers, markers.size()),
        "name a column of the phenotypes with --strata COLUMN, or give --strata none for a cohort of one "
        "ancestry");
  }
  const std::size_t strata = std::clamp<std::size_t>(columns.size() / samples_per_stratum, 2, max_strata);
  monitor.note(
      fmt::format("inferring {} ancestry strata from {} common, unlinked variants", strata, markers.size()));
  return learn::k_means(principal_components(markers, columns), strata, random);
}

}  // namespace oncoloom::loa
