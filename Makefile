# For Debian and Ubuntu. Elsewhere, `cargo run --release --features sound,gamepad` and `cargo test` do the same.

RUN_PACKAGES := g++ libc6-dev libvulkan1 mesa-vulkan-drivers libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 \
	libasound2-dev libudev-dev pkg-config
TEST_PACKAGES := $(RUN_PACKAGES) git xvfb xauth xdotool libfontconfig1 fonts-dejavu-core fonts-vlgothic
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: run test bench dist libraries pictures run-packages test-packages

# File > Ship needs the player beside the editor.
run: run-packages
	cargo build --release --locked --features sound,gamepad --bins
	cargo run --release --locked --features sound,gamepad -- --template showcase

test: test-packages
	WGPU_BACKEND=vulkan cargo test --workspace --locked

# The maps benchmark needs TRANSOM_MAPS; see docs/performance.md.
bench: run-packages
	cargo bench --workspace --locked --bench '*'

# An archive to unpack over /usr/local or ~/.local.
TARGET := $(or $(CARGO_TARGET_DIR),target)
DIST := transom-$(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)-$(shell uname -m)-linux
dist: run-packages
	cargo build --release --locked --features sound,gamepad --bins
	rm -rf $(TARGET)/dist
	install -Ds -t $(TARGET)/dist/$(DIST)/bin $(TARGET)/release/transom $(TARGET)/release/transom-play
	install -Dm644 -t $(TARGET)/dist/$(DIST)/share/applications assets/transom.desktop
	install -Dm644 -t $(TARGET)/dist/$(DIST)/share/icons/hicolor/scalable/apps assets/transom.svg
	install -Dm644 -t $(TARGET)/dist/$(DIST)/share/doc/transom README.md CHANGELOG.md LICENSE-*
	cp -r docs $(TARGET)/dist/$(DIST)/share/doc/transom
	tar -C $(TARGET)/dist -czf $(TARGET)/dist/$(DIST).tar.gz $(DIST)

# The libraries and their notices, which a shipped game's LICENSES.txt holds.
libraries:
	cargo run --locked --example libraries

# The start screen's cards, and the manual's pictures.
CARD = cargo run --release --locked -- render assets/templates/$(1).level.json -o assets/templates/$(1).png \
	--size 608x342 --quality high --time 2
VALLEY = cargo run --release --locked -- render assets/templates/valley.level.json -o docs/valley-$(1).png \
	--size 1200x600 --quality high --time 2
pictures: run-packages
	$(call CARD,empty) --eye 4.5,3.5,7 --target -1,1.2,-1 --overlay grid
	$(call CARD,room) --eye 4.5,3.5,7 --target -1,1.2,-1
	$(call CARD,forest)
	$(call CARD,showcase) --assets assets/templates/facility --eye=-3,7.5,20 --target 20,8,-14
	$(call CARD,valley) --eye=-3,3.4,24 --target 9,7,0
	$(call VALLEY,bridge) --eye=-3,2.8,22 --target 9,6.5,0
	$(call VALLEY,cliffs) --eye=-31,10.5,17 --target 16,6,-3
	$(call VALLEY,road) --eye=-12,19,50 --target 10,8,-10
	$(call CARD,works) --eye 4.5,4.6,7 --target -1,1.2,-3 --overlay triggers,wires
	$(call CARD,chamber) --eye 0.9,7.5,12.6 --target=-0.1,7.1,9
	$(call CARD,salvage) --eye 5,3.6,5.5 --target 1.5,2.3,-3
	$(call CARD,gallery) --play --eye 0,3.2,11 --target 0,2.7,0
	cargo run --release --locked -- render assets/templates/facility/facility.level.json -o assets/templates/facility.png \
		--size 608x342 --quality high --replay assets/templates/facility/solution.replay.json --time 24 --eye=-5,1.9,-1.8 --target 0.5,2.4,-11
	cargo run --release --locked -- render assets/templates/works.level.json -o docs/lighting.png \
		--size 960x480 --quality high --time 2 --eye 4,1.7,-7.5 --target -2,2,-18
	cargo run --release --locked --example pictures

run-packages: PACKAGES := $(RUN_PACKAGES)
test-packages: PACKAGES := $(TEST_PACKAGES)
run-packages test-packages:
	@command -v dpkg-query >/dev/null || exit 0; \
	missing=$$(for package in $(PACKAGES); do \
		dpkg-query -W -f='$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || printf ' %s' $$package; \
	done); \
	if [ -n "$$missing" ]; then \
		echo "Installing missing system packages with apt-get:$$missing"; \
		$(SUDO) apt-get update; \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $$missing; \
	fi
