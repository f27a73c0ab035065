# Builds the C core into $(BUILD)/rast/core.so. LuaRocks overrides the variables set with ?=.
BUILD ?= build
LUA ?= lua5.4
CFLAGS ?= -O2 -g
LUA_CFLAGS ?= $(shell pkg-config --cflags lua5.4)

# Contraction is off so that only explicit fused multiply-adds fuse: the same bytes everywhere.
RAST_CFLAGS = -std=c11 -D_GNU_SOURCE -Icsrc -fPIC -fvisibility=hidden -pthread \
  -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow $(LUA_CFLAGS)
LIBS = -ldeflate -lkissfft-float -lm -pthread

# A *.wide.c file is compiled once for each instruction set; see csrc/base/simd.h.
MACHINE := $(shell $(CC) -dumpmachine)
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

.PHONY: all test bench bench-tools lint lint-c lint-lua lint-types format clean
all: $(CORE)

$(CORE): $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/objects/%.o: csrc/%.c
	@mkdir -p $(@D)
	$(CC) $(RAST_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

define wide_rule
$(BUILD)/objects/%.$(1).o: csrc/%.wide.c
	@mkdir -p $$(@D)
	$$(CC) $$(RAST_CFLAGS) $$(CFLAGS) $$(FLAGS_$(1)) -MMD -MP -c $$< -o $$@
endef
$(foreach set,$(SIMD_SETS),$(eval $(call wide_rule,$(set))))

IN_TREE = LUA_PATH="$(CURDIR)/lua/?.lua;$(CURDIR)/lua/?/init.lua;;" \
  LUA_CPATH="$(abspath $(BUILD))/?.so;;"

test: all
	$(IN_TREE) $(LUA) $$(command -v busted) $(SPECS)

$(BUILD)/bench/gl.so: bench/render/gl.c
	@mkdir -p $(@D)
	$(CC) -O2 -shared -fPIC $(LUA_CFLAGS) $< -lEGL -lmeshoptimizer -o $@

bench-tools: all $(BUILD)/bench/gl.so

bench: bench-tools
	BUILD="$(BUILD)" bench/render/run $(if $(MODEL),--model "$(MODEL)") $(ARGS)

# `make lint` and `make format` cover all code, or only FILES="...".
FILES ?= $(shell find $(wildcard bench bin csrc examples lua spec tools) -type f)
C_FILES = $(filter %.c %.h,$(FILES))
LUA_FILES = $(filter %.lua bin/%,$(FILES))
TIDY_TARGETS = $(addprefix tidy/,$(filter-out bench/geometry/%,$(filter %.c,$(C_FILES))))
TIDY_SET = $(firstword $(filter avx2 neon,$(SIMD_SETS)) base)

lint: lint-c lint-lua $(if $(filter file,$(origin FILES)),lint-types)

lint-c: $(TIDY_TARGETS)
	$(if $(C_FILES),@clang-format --dry-run --Werror $(C_FILES))

tidy/%:
	@clang-tidy --quiet $* -- $(RAST_CFLAGS) -fno-caret-diagnostics \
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

-include $(OBJECTS:.o=.d)
