return require "fuzz.meshes" "stl"
