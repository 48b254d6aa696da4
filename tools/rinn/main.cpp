#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace oncoloom;
  cli::Tool tool("oncoloom-rinn", "Networks that lead from somatic alterations to expression changes");
  rinn::add_train(tool);
  rinn::add_predict(tool);
  rinn::add_search(tool);
  rinn::add_evaluate(tool);
  rinn::add_signatures(tool);
  rinn::add_graph(tool);
  rinn::add_shared_nodes(tool);
  rinn::add_simulate(tool);
  return tool.main(argc, argv);
}
