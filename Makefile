# make            builds into $(BUILD)      make test [SPECS=...]     runs the specs
# make demo       renders demo.png          make bench [MODEL=...]    times rast beside llvmpipe
# make install    without LuaRocks          make lint, make format    check and format the code
# make rock       packs a source rock       make reference, gallery   remake those parts of docs/
# make fuzz       fuzzes the file readers   make hashes               records each feature's hash
#
# Only `demo` and `test` install system packages. LuaRocks overrides the variables set with ?=.
BUILD ?= build
LUA ?= lua5.4
CFLAGS ?= -O2 -g
LUA_CFLAGS ?= $(shell pkg-config --cflags lua5.4)
SDL_CFLAGS ?= $(shell pkg-config --cflags sdl2 2>/dev/null)
SDL_LIBS ?= $(shell pkg-config --libs sdl2 2>/dev/null)
JOBS ?= $(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
PREFIX ?= /usr/local
LUADIR ?= $(PREFIX)/share/lua/5.4
LIBDIR ?= $(PREFIX)/lib/lua/5.4
BINDIR ?= $(PREFIX)/bin

# Contraction is off so that only explicit fused multiply-adds fuse: the same bytes everywhere.
RAST_CFLAGS = -std=c11 -D_GNU_SOURCE -Icsrc -fPIC -fvisibility=hidden -pthread \
  -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow $(LUA_CFLAGS)
LIBS = -ldeflate -lkissfft-float -lm -pthread

# A *.wide.c file is compiled once for each instruction set; see csrc/base/simd.h.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
SIMD_SETS = base $(if $(filter x86_64%,$(MACHINE)),avx2 avx512) \
  $(if $(filter aarch64% arm64%,$(MACHINE)),neon)
FLAGS_base =
FLAGS_neon = -DWIDE_NEON
FLAGS_avx2 = -DWIDE_AVX2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt
FLAGS_avx512 = -DWIDE_AVX512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mbmi -mbmi2 -mpopcnt

WIDE_SOURCES := $(wildcard csrc/*/*.wide.c)
SOURCES := $(filter-out $(WIDE_SOURCES) csrc/window/%,$(wildcard csrc/*/*.c))
OBJECTS := $(SOURCES:csrc/%.c=$(BUILD)/objects/%.o) \
  $(foreach set,$(SIMD_SETS),$(WIDE_SOURCES:csrc/%.wide.c=$(BUILD)/objects/%.$(set).o))
CORE = $(BUILD)/rast/core.so
WINDOW = $(if $(SDL_LIBS),$(BUILD)/rast/sdl.so)

.PHONY: all parallel install rock demo test gallery reference bench bench-tools clean
.PHONY: fuzz hashes lint lint-c lint-lua lint-types format
all: $(CORE) $(WINDOW)

# `all` on $(JOBS) cores, unless make was given a -j of its own.
IN_PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
parallel:
	@$(MAKE) $(IN_PARALLEL) all

$(CORE): $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/objects/%.o: csrc/%.c
	@mkdir -p $(@D)
	$(CC) $(RAST_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# The bindings spend their time calling Lua, and the PLT would add a jump to each call.
$(BUILD)/objects/lua/%.o: RAST_CFLAGS += -fno-plt

define wide_rule
$(BUILD)/objects/%.$(1).o: csrc/%.wide.c
	@mkdir -p $$(@D)
	$$(CC) $$(RAST_CFLAGS) $$(CPPFLAGS) $$(CFLAGS) $$(FLAGS_$(1)) -MMD -MP -c $$< -o $$@
endef
$(foreach set,$(SIMD_SETS),$(eval $(call wide_rule,$(set))))

# A module of its own, so that `require "rast"` needs neither SDL nor a display.
$(BUILD)/rast/sdl.so: $(wildcard csrc/window/*.c)
	@mkdir -p $(@D)
	$(CC) -shared $(RAST_CFLAGS) $(SDL_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(SDL_LIBS)

install: parallel
	mkdir -p "$(DESTDIR)$(LUADIR)" "$(DESTDIR)$(LIBDIR)/rast" "$(DESTDIR)$(BINDIR)"
	cp -R lua/rast "$(DESTDIR)$(LUADIR)"
	install -m 755 $(CORE) $(WINDOW) "$(DESTDIR)$(LIBDIR)/rast"
	install -m 755 bin/rast "$(DESTDIR)$(BINDIR)"

ROCKSPEC = $(wildcard rockspec/*.rockspec)
RELEASE = $(patsubst rockspec/%-1.rockspec,%,$(ROCKSPEC))

# A source rock is a zip of the two. `luarocks pack` would need the archive's absolute address.
rock:
	@mkdir -p $(BUILD)
	git archive --prefix=$(RELEASE)/ --output=$(BUILD)/$(RELEASE).tar.gz HEAD
	zip -q -j $(BUILD)/$(RELEASE)-1.src.rock $(ROCKSPEC) $(BUILD)/$(RELEASE).tar.gz

IN_TREE = LUA_PATH="$(CURDIR)/lua/?.lua;$(CURDIR)/lua/?/init.lua;$${LUA_PATH:-;}" \
  LUA_CPATH="$(abspath $(BUILD))/?.so;$${LUA_CPATH:-;}"
SET_UP = CC="$(CC)" LUA="$(LUA)" sh tools/set-up.sh

demo:
	@$(SET_UP)
	@echo "Building rast"
	@$(MAKE) --silent $(IN_PARALLEL) all
	@$(IN_TREE) $(LUA) examples/demo.lua demo.png
	@echo "Wrote demo.png"

HOST = $(BUILD)/spec/support/host.so
$(HOST): spec/support/host.c
	@mkdir -p $(@D)
	$(CC) -shared -fPIC -pthread $(LUA_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $<

# RUNNER goes before the interpreter, to preload a sanitizer, say.
test:
	@$(SET_UP) test
	@$(MAKE) $(IN_PARALLEL) all $(HOST)
	@$(IN_TREE) $(RUNNER) $(LUA) tools/busted.lua $(SPECS)

# After a change that is meant to alter results; see spec/hashes_spec.lua.
hashes: parallel
	$(IN_TREE) $(LUA) spec/support/hashes.lua >$(BUILD)/hashes.txt
	cp $(BUILD)/hashes.txt spec/fixtures/hashes.txt

gallery: parallel
	$(IN_TREE) $(LUA) tools/gallery.lua $(sort $(wildcard examples/*.lua))

reference: all
	$(IN_TREE) $(LUA) tools/reference.lua docs/reference.md $(sort $(wildcard lua/rast/meta/*.lua))

$(BUILD)/bench/gl.so: bench/render/gl.c
	@mkdir -p $(@D)
	$(CC) -O2 -shared -fPIC $(LUA_CFLAGS) $< -lEGL -lmeshoptimizer -o $@

bench-tools: all $(BUILD)/bench/gl.so

bench: bench-tools
	BUILD="$(BUILD)" bench/render/run $(if $(MODEL),--model "$(MODEL)") $(ARGS)

# Runs libFuzzer on each of FUZZ in turn, for FUZZ_SECONDS; see fuzz/run. The vector kernels read
# no files and are slow to instrument, so they come from the ordinary build.
FUZZ ?= $(basename $(notdir $(wildcard fuzz/targets/*.lua)))
FUZZ_SECONDS ?= 600
FUZZ_CFLAGS = -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
PLAIN_OBJECTS = $(SOURCES:csrc/%.c=$(BUILD)/objects/%.o)
FUZZ_OBJECTS = $(SOURCES:csrc/%.c=$(BUILD)/fuzz/objects/%.o)

fuzz:
	@$(MAKE) $(IN_PARALLEL) all $(BUILD)/fuzz/fuzzer
	$(IN_TREE) fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)

$(BUILD)/fuzz/objects/%.o: csrc/%.c
	@mkdir -p $(@D)
	clang $(RAST_CFLAGS) $(CPPFLAGS) $(FUZZ_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/fuzz/fuzzer: fuzz/harness.c $(FUZZ_OBJECTS) $(filter-out $(PLAIN_OBJECTS),$(OBJECTS))
	clang $(LUA_CFLAGS) $(FUZZ_CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBS) \
	  $(shell pkg-config --libs lua5.4)

# `make lint` and `make format` cover all code, or only FILES="...".
FILES ?= $(shell find $(wildcard bench bin csrc examples fuzz lua spec tools) -type f)
C_FILES = $(filter %.c %.h %.cpp,$(FILES))
LUA_FILES = $(filter %.lua bin/rast,$(FILES))
TIDY_TARGETS = $(addprefix tidy/,$(filter %.c,$(C_FILES)))
TIDY_SET = $(firstword $(filter avx2 neon,$(SIMD_SETS)) base)

lint: lint-c lint-lua $(if $(filter file,$(origin FILES)),lint-types)

lint-c: $(TIDY_TARGETS)
	$(if $(C_FILES),@clang-format --dry-run --Werror $(C_FILES))

tidy/%:
	@clang-tidy --quiet $* -- $(RAST_CFLAGS) $(SDL_CFLAGS) -fno-caret-diagnostics \
	  $(if $(filter %.wide.c,$*),$(FLAGS_$(TIDY_SET)))

lint-lua:
	$(if $(LUA_FILES),@stylua --check $(LUA_FILES) && luacheck --quiet $(LUA_FILES))

lint-types:
	lua-language-server --check "$(CURDIR)" --checklevel Warning --logpath "$(BUILD)/luals"

# StyLua can need a second pass to settle.
format:
	$(if $(C_FILES),@clang-format -i $(C_FILES))
	$(if $(LUA_FILES),@stylua $(LUA_FILES) && stylua $(LUA_FILES))

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(FUZZ_OBJECTS:.o=.d)
