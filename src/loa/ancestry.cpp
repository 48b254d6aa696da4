#include "loa/ancestry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/learn/cluster.hpp"
#include "oncoloom/learn/spectral.hpp"
#include "oncoloom/loa/carriers.hpp"

namespace oncoloom::loa {
namespace {

constexpr std::size_t min_markers = 200;
constexpr std::size_t enough_markers = 2500;
constexpr std::size_t max_markers = 5000;
/// The components are fitted to this many samples at most, and then applied to all.
constexpr std::size_t max_fitted = 12000;
constexpr double min_frequency = 0.05;
constexpr double max_correlation = 0.45;
constexpr std::size_t linkage_window = 50;
constexpr std::size_t components = 4;
constexpr std::size_t batch_bytes = 16 << 20;
constexpr std::string_view task = "inferring ancestry";

struct Marker {
  Index variant = 0;
  double frequency = 0;

  [[nodiscard]] double sd() const { return std::sqrt(frequency * (1 - frequency)); }
};

template <class T>
std::vector<T> evenly_spaced(const std::vector<T>& items, std::size_t most) {
  std::vector<T> some(std::min(most, items.size()));
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = items[i * items.size() / some.size()];
  return some;
}

/// Calls use(position in `variants` of the first, carriers) for some variants at a time.
template <class Use>
void for_each_batch(const CarrierReader& reader, std::span<const Index> variants, Monitor& monitor, Use use) {
  const std::size_t together =
      std::clamp<std::size_t>(batch_bytes / reader.row_bytes() / 128 * 128, 128, 2048);
  for (std::size_t first = 0; first < variants.size(); first += together) {
    monitor.progress(task, static_cast<double>(first) / static_cast<double>(variants.size()));
    use(first,
        reader.read(variants.subspan(first, std::min(together, variants.size() - first)), Allele::alt));
  }
}

/// Row k of `scores` += weights(k, first + m) for the carriers of each marker m, in the markers' order.
void add_weights(const BitMatrix& carriers, const Matrix<float>& weights, std::size_t first,
                 Matrix<float>& scores) {
  constexpr std::size_t cached = 2048;  // samples
  parallel_blocks(scores.cols(), cached, [&](std::size_t start, std::size_t count) {
    for (std::size_t m = 0; m < carriers.rows(); ++m) {
      for (std::size_t k = 0; k < scores.rows(); ++k) {
        compute::add_where(carriers.row(m).subspan(start / word_bits, count / word_bits),
                           weights(k, first + m), scores.row(k).subspan(start, count));
      }
    }
  });
}

/// The common ones of `variants` that are not linked to those just before them.
std::vector<Marker> thin(const CarrierReader& reader, const Indices& variants, double samples,
                         Monitor& monitor) {
  std::vector<Marker> markers;
  BitMatrix recent(linkage_window, compute::padded_bits(static_cast<std::size_t>(samples)));
  const auto consider = [&](std::size_t v, const Carriers& read, std::size_t row) {
    const Marker marker{variants[v], compute::count_ones(read.bits.row(row)) / samples};
    if (std::min(marker.frequency, 1 - marker.frequency) < min_frequency || read.poorly_called[row]) return;
    for (std::size_t m = markers.size(); m-- > markers.size() - std::min(linkage_window, markers.size());) {
      const double both = compute::count_shared(read.bits.row(row), recent.row(m % linkage_window)) / samples;
      const double covariance = both - marker.frequency * markers[m].frequency;
      if (std::abs(covariance) >= max_correlation * marker.sd() * markers[m].sd()) return;
    }
    std::ranges::copy(read.bits.row(row), recent.row(markers.size() % linkage_window).begin());
    markers.push_back(marker);
  };
  for_each_batch(reader, variants, monitor, [&](std::size_t first, const Carriers& read) {
    for (std::size_t row = 0; row < read.bits.rows(); ++row) consider(first + row, read, row);
  });
  return markers;
}

/// Looks at ever more of the autosomes' variants until they give enough markers.
std::vector<Marker> find_markers(const io::Variants& all, const CarrierReader& reader, double samples,
                                 Monitor& monitor) {
  const Indices autosomal = indices_where(all.size(), [&](Index v) {
    const std::string& chromosome = all.chromosomes()[all.chromosome_number(v)];
    return chromosome != "X" && chromosome != "Y" && chromosome != "MT";
  });
  for (std::size_t scanned = 50000;; scanned *= 5) {
    const std::vector<Marker> markers = thin(reader, evenly_spaced(autosomal, scanned), samples, monitor);
    if (markers.size() >= enough_markers || scanned >= autosomal.size())
      return evenly_spaced(markers, max_markers);
  }
}

/// components x markers: the principal axes of the standardised markers, as weights of their carriers.
Matrix<double> principal_axes(const std::vector<Marker>& markers, const BitMatrix& carriers,
                              std::size_t samples) {
  const auto covariance_times = [&](const Matrix<double>& loadings) {
    Matrix<float> weights(1, markers.size());
    double offset = 0;
    for (std::size_t m = 0; m < markers.size(); ++m) {
      const double weight = loadings(0, m) / markers[m].sd();
      weights(0, m) = static_cast<float>(weight);
      offset += weight * markers[m].frequency;
    }
    Matrix<float> scores(1, carriers.cols());
    add_weights(carriers, weights, 0, scores);
    for (float& score : scores.flat().first(samples)) score -= static_cast<float>(offset);
    Matrix<double> product(1, markers.size());  // the scores add up to zero, so a marker needs no centring
    parallel_blocks(markers.size(), 256, [&](std::size_t first, std::size_t count) {
      for (std::size_t m = first; m < first + count; ++m) {
        product(0, m) = compute::sum_where(carriers.row(m), scores.flat()) / markers[m].sd();
      }
    });
    return product;
  };
  Matrix<double> axes = learn::leading_eigenvectors(covariance_times, markers.size(),
                                                    {.rank = components, .tolerance = 1e-4, .max_steps = 40});
  for (std::size_t k = 0; k < components; ++k) {
    for (std::size_t m = 0; m < markers.size(); ++m) axes(k, m) /= markers[m].sd();
  }
  return axes;
}

/// Eight at 2,500 samples. Along a gradient of admixture, the confounding left within k strata of n samples
/// adds about n / k^4 to a chi-square, so k grows as the fourth root of n.
std::size_t count_strata(std::size_t samples) {
  const auto grown = static_cast<std::size_t>(8 * std::pow(static_cast<double>(samples) / 2500, 0.25));
  return std::clamp<std::size_t>(samples / 100, 2, std::max<std::size_t>(8, grown));
}

}  // namespace

Indices infer_strata(const io::Genotypes& genotypes, const Indices& columns, run::Scheduler& scheduler) {
  Monitor& monitor = scheduler.monitor();
  Indices fitted = columns;
  scheduler.random("ancestry").shuffle(fitted);
  fitted.resize(std::min(fitted.size(), max_fitted));
  const CarrierReader of_fitted(genotypes, fitted);
  Stage finding(monitor, 0, 0.6);
  const std::vector<Marker> markers =
      find_markers(genotypes.variants(), of_fitted, static_cast<double>(fitted.size()), finding);
  if (markers.size() < min_markers) {
    throw InputError(
        fmt::format("{}: inferring ancestry needs {} common, unlinked variants, but there are {}",
                    genotypes.source, min_markers, markers.size()),
        "name a column of the phenotypes with --strata COLUMN, or give --strata none for a cohort of one "
        "ancestry");
  }
  const std::size_t strata = count_strata(columns.size());
  monitor.note(
      fmt::format("inferring {} ancestry strata from {} common, unlinked variants", strata, markers.size()));

  Indices variants;
  for (const Marker& marker : markers) variants.push_back(marker.variant);
  const Matrix<float> axes =
      principal_axes(markers, of_fitted.read(variants, Allele::alt).bits, fitted.size()).cast<float>();
  Matrix<float> scores(components, compute::padded_bits(columns.size()));
  Stage applying(monitor, 0.6, 1);
  for_each_batch(
      CarrierReader(genotypes, columns), variants, applying,
      [&](std::size_t first, const Carriers& read) { add_weights(read.bits, axes, first, scores); });
  return learn::k_means(scores.select(all_indices(components), all_indices(columns.size())).cast<double>(),
                        strata, scheduler.random("strata"));
}

}  // namespace oncoloom::loa
