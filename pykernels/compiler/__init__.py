"""One typed shader tree: GLSL ES goes in, and GLSL ES or WGSL comes out.

    lexer -> preprocessor -> parser (with expressions, statements, rules) -> tree -> glsl, wgsl

`wide` first rewrites a shader that has 64-bit types.

Nothing is imported here, so that code which needs only the lexer does not load the parser.
"""
