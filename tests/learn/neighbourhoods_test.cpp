#include "oncoloom/learn/cluster.hpp"
#include "oncoloom/learn/louvain.hpp"
#include "oncoloom/learn/neighbours.hpp"
#include "oncoloom/rinn/signatures.hpp"
#include "support/networks.hpp"

namespace oncoloom::test {
namespace {

BitMatrix bits(const Names& rows) {
  BitMatrix matrix(rows.size(), rows[0].size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < rows[i].size(); ++j) {
      if (rows[i][j] == '1') matrix.set(i, j);
    }
  }
  return matrix;
}

TEST(Neighbours, TiedPointsShareTheLastPlaces) {
  // From the query, the points differ in 0, 1, 1 and 2 places; their Jaccard distances are 0, 1/2, 1/3 and
  // 1/2.
  const BitMatrix points = bits({"1100", "1000", "1110", "1111"});
  const BitMatrix labels = bits({"1000", "0100", "0010", "0001"});
  const auto votes = [&](learn::Metric metric, std::size_t k) {
    const Matrix<float> shares = learn::neighbour_votes(points, labels, bits({"1100"}), metric, k);
    return std::vector(shares.flat().begin(), shares.flat().end());
  };
  EXPECT_THAT(votes(learn::Metric::euclidean, 2), ElementsAre(0.5, 0.25, 0.25, 0));
  EXPECT_THAT(votes(learn::Metric::jaccard, 2), ElementsAre(0.5, 0, 0.5, 0));
  EXPECT_THAT(votes(learn::Metric::jaccard, 3), ElementsAre(1.0F / 3, 1.0F / 6, 1.0F / 3, 1.0F / 6));
  EXPECT_THAT(votes(learn::Metric::jaccard, 9), testing::Each(0.25));
}

TEST(Neighbours, EqualAFullSortAmongManyPoints) {
  constexpr std::size_t k = 5;
  Random random(2);
  const BitMatrix points = random_bits(300, 9, 0.2, random);
  const BitMatrix labels = random_bits(300, 1, 0.5, random);
  const BitMatrix queries = random_bits(40, 9, 0.2, random);
  const Matrix<float> votes = learn::neighbour_votes(points, labels, queries, learn::Metric::jaccard, k);
  for (std::size_t q = 0; q < queries.rows(); ++q) {
    std::map<double, std::pair<double, double>> by_distance;  // points, and those with the label
    for (std::size_t i = 0; i < points.rows(); ++i) {
      const Word a = points.row(i)[0];
      const Word b = queries.row(q)[0];
      auto& [count, ones] = by_distance[std::popcount(a ^ b) / std::max<double>(1, std::popcount(a | b))];
      ++count;
      ones += labels(i, 0) ? 1 : 0;
    }
    double places = k;
    double sum = 0;
    for (const auto& [distance, tied] : by_distance) {
      const double taken = std::min(places, tied.first);
      sum += taken * tied.second / tied.first;
      places -= taken;
    }
    EXPECT_NEAR(votes(q, 0), sum / k, 1e-6);
  }
}

double modularity(const std::vector<learn::Link>& links, const Indices& labels) {
  double total = 0;
  double inside = 0;
  std::vector<double> degrees(labels.size());
  for (const auto& [a, b, weight] : links) {
    total += weight;
    inside += labels[a] == labels[b] ? weight : 0;
    degrees[labels[a]] += weight;
    degrees[labels[b]] += weight;
  }
  double value = inside / total;
  for (const double degree : degrees) value -= degree * degree / (4 * total * total);
  return value;
}

TEST(Louvain, ComesCloseToTheBestPartitionOfSmallGraphs) {
  constexpr Index nodes = 7;
  Random random(4);
  for (int graph = 0; graph < 5; ++graph) {
    std::vector<learn::Link> links;
    for (Index a = 0; a < nodes; ++a) {
      links.push_back({a, (a + 1 + random.below(nodes - 1)) % nodes, random.uniform(0.1, 1)});
    }
    double best = -1;
    for (Index code = 0; code < 5040; ++code) {  // node i takes one of i + 1 labels
      Indices labels;
      for (Index i = 1, rest = code; i <= nodes; rest /= i++) labels.push_back(rest % i);
      best = std::max(best, modularity(links, labels));
    }
    const learn::Communities found = learn::louvain(nodes, links, random);
    EXPECT_NEAR(found.modularity, modularity(links, found.of_node), 1e-12);
    EXPECT_NEAR(found.modularity, best, 0.005);
  }
  EXPECT_THAT(learn::louvain(2, {}, random).of_node, ElementsAre(0, 1));
}

TEST(AverageLinkage, AgreesWithSciPyOnCosineDistances) {
  const std::vector<double> points{1, 0, 0, 0.9, 0.2, 0, 0, 1, 0.5, 0, 1, -0.2, -1, 0, 0.3, 0.5, 0.5, 0.9};
  const std::vector<double> heights{0.0238129398, 0.2106477826, 0.4917263138, 0.7725309748, 1.4026337260};
  const auto tree = learn::average_tree(rinn::cosine_distances({6, 3, points}));
  ASSERT_EQ(tree.size(), heights.size());
  for (std::size_t i = 0; i < tree.size(); ++i) EXPECT_NEAR(tree[i].height, heights[i], 1e-6);
  EXPECT_THAT(learn::cut_tree(tree, 3), ElementsAre(0, 0, 1, 1, 2, 1));
}

}  // namespace
}  // namespace oncoloom::test
