"""Tools that run in CPython, beside the browser: the server, downloads and the headless runner."""
