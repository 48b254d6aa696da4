#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace oncoloom;
  cli::Tool tool("oncoloom-vnn", "Drug response through a network wired like an ontology");
  vnn::add_train(tool, false);
  vnn::add_train(tool, true);
  vnn::add_predict(tool);
  vnn::add_compare(tool);
  vnn::add_explain(tool);
  vnn::add_combos(tool);
  vnn::add_ontology(tool);
  vnn::add_simulate(tool);
  return tool.main(argc, argv);
}
