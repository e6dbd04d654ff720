"""The graph's nodes, one module to a flow.

Paused flows are stored by node name and state key, so neither may be renamed.
"""
