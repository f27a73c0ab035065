---@meta

---What `require "rast"` returns.
---@class rast
---@field version string Such as "0.1.0".
---@field on_warning fun(message: string) Receives each problem that rast can work around, such as a missing texture. It prints to stderr until you assign your own.
local rast = {}

---Gets, or first sets, the number of threads. It starts at `RAST_THREADS`, or else at the CPUs that
---the process may use. Results do not depend on it.
---@param count? integer from 1 to 256
---@return integer
function rast.threads(count) end

---The instruction set in use: the best that the processor has, unless `RAST_SIMD` names a lower one.
---@return "avx512"|"avx2"|"neon"|"base"
function rast.simd() end
