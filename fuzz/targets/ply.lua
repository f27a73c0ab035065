return require "fuzz.meshes" "ply"
