"""From a graph to a plan: lowering, fusion, memory, and the cache of plans."""
