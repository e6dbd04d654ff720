"""The stages that a message passes through: intake, dispatch to the graph, and delivery."""
