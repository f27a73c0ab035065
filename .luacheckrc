std = "lua54"
max_line_length = 100
exclude_files = { "build" }
files["spec"] = { std = "+busted" }
-- Annotations declare parameters that no body uses, and cannot be wrapped.
files["lua/rast/meta"] = { unused = false, max_line_length = false }
