"""Figures that the model describes as data and code draws: geometry, graphs, lines and forces."""
