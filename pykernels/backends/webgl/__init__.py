"""The browser's WebGL2 context: textures, programs, draws and transfers."""
