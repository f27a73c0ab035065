return require "fuzz.meshes" "obj"
