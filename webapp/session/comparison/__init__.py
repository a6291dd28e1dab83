"""Check against NumPy: runs a script on the GPU and in NumPy, and compares what it shows."""
