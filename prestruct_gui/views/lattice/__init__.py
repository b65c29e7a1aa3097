"""A lattice of structures that can be zoomed, panned and clicked."""
