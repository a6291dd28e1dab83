"""The benchmark cases, and the code that times them inside Pyodide."""
