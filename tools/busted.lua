-- busted under the interpreter that runs this file: its own launcher may pick another Lua.
require "busted.runner" { standalone = false }
