# shellcheck shell=sh
# Which devices exist, what they are called, and -d.

hybrid() {
	display simple-framebuffer simple-framebuffer.0
	gpu i915 0000:00:02.0 8086:ffff
	gpu amdgpu 0000:03:00.0
	npu intel_vpu 0000:00:0b.0
	gpu vgem vgem
}

test_displays_are_left_out_and_the_rest_is_labelled() {
	hybrid
	is 'iGPU i915  NPU intel_vpu  dGPU amdgpu' "$(gpubar -1 -a -f '{label} {driver}')"
	gpu amdgpu 0000:04:00.0
	is 'iGPU  NPU  dGPU0  dGPU1' "$(gpubar -1 -a -f '{label}')"
}

test_a_device_goes_by_any_of_its_names() {
	hybrid
	for name in 0000:03:00.0 03:00.0 00000000:03:00.0 card2 CARD2 renderd130 \
		/dev/dri/card2 /dev/dri/renderD130 AMDGPU dGPU; do
		is amdgpu "$(gpubar -1 -a -d $name -f '{driver}')"
	done
	is intel_vpu "$(gpubar -1 -d accel0 -f '{driver}' 2>/dev/null)"
	is 'i915  intel_vpu' "$(gpubar -1 -a -d 00:0B.0 -d igpu -f '{driver}')"
	is 'i915  amdgpu' "$(gpubar -1 -a -d igpu,dgpu -f '{driver}')"
}

test_card0_is_not_assumed_and_a_connector_is_no_device() {
	cards=1
	gpu i915 0000:00:02.0
	put "$machine/sys/class/drm" version=1 card1-DP-1/status=connected
	is '["card1","renderD129"]' "$(json .nodes -1)"
	is "GPU n/a|gpubar: no device matches 'card0'; -d can name 0000:00:02.0 (igpu, i915, card1, renderD129)|exit 1" \
		"$(gpubar -1 -d card0 2>&1 | flat)"
}

test_with_no_gpu_it_says_so_once_and_keeps_running() {
	is 'GPU n/a|gpubar: no GPU found|GPU n/a|GPU n/a' "$(gpubar -n 3 2>&1 | flat)"
	is 'gpubar: no GPU found|exit 1' "$(gpubar -l 2>&1 | flat)"
	has '"busy":null,"device":null,"devices":[],"note":"no GPU found","text":"GPU n/a","class":"unknown"}|exit 1' "$(gpubar -1 -o json 2>/dev/null | flat)"
	is '{"text":"GPU n/a","alt":"unknown","tooltip":"<tt><b>gpubar</b>\n<span alpha='"'62%'"'>no GPU found</span></tt>","class":["unknown"]}' \
		"$(gpubar -1 -o waybar 2>&1)"
}

test_an_npu_is_shown_only_when_asked_for_or_alone() {
	npu intel_vpu 0000:00:0b.0
	at() { put "$dev" npu_busy_time_us=$(($1 * 900)); }
	is 'NPU 90%' "$(gpubar -1)"
	is 'NPU 90%' "$(gpubar -1 -d intel)"
	is 'NPU 90%' "$(gpubar -1 -d npu)"
	npu_dir=$dev
	gpu i915 0000:00:02.0
	dev=$npu_dir
	is 'GPU 0%' "$(gpubar -1 -o waybar | jq -r .text)"
	is 'GPU 0%' "$(gpubar -1 -d intel)"
	is 'NPU 90%' "$(gpubar -1 -d npu)"
}

test_a_device_that_comes_and_goes_is_followed() {
	at() {
		[ "$1" != 1250 ] || gpu i915 0000:00:02.0
		[ "$1" != 3250 ] || rm -r "$dev" "$machine"/dev/dri/* "$machine"/sys/class/drm/*
	}
	is 'n/a n/a|i915 n/a|i915 0%|n/a n/a' "$(gpubar -n 4 -f '{driver} {busy}' 2>/dev/null | flat)"
}

test_names_come_from_the_lists_or_the_device() {
	[ -e /usr/share/misc/pci.ids ] || [ -e /usr/share/hwdata/pci.ids ] || skip 'no pci.ids'
	gpu i915 0000:00:02.0 8086:9a49
	gpu i915 0000:03:00.0 8086:fffe
	npu amdxdna 0000:c5:00.1
	put "$dev" vbnv=RyzenAI-npu1
	gpu panfrost ff9a0000.gpu
	mkdir "$dev/of_node"
	printf 'rockchip,rk3399-mali\0arm,mali-t860\0' >"$dev/of_node/compatible"
	is 'Iris Xe Graphics  Intel 8086:fffe  RyzenAI-npu1  rockchip,rk3399-mali' "$(gpubar -1 -a -f '{name}')"
}

test_amd_cards_that_share_an_id_differ_by_revision() {
	[ -e /usr/share/libdrm/amdgpu.ids ] || skip 'no amdgpu.ids'
	gpu amdgpu 0000:03:00.0 1002:73ff
	is 'AMD Radeon RX 6600 XT' "$(gpubar -1 -f '{name}')"
	put "$dev" revision=0xc7
	is 'AMD Radeon RX 6600' "$(gpubar -1 -f '{name}')"
}

test_past_64_devices_there_is_a_note() {
	for i in $(seq 10 74); do npu amdxdna "0000:$i:00.0"; done
	is '[64,"only 64 devices are read"]' "$(gpubar -1 -o json 2>/dev/null | jq -c '[(.devices | length), .note]')"
}

# kinds: the id, kind, driver and vendor of every device
kinds() {
	gpubar -1 -o json "$@" 2>/dev/null | jq -r '.devices[] | "\(.id) \(.kind) \(.driver) \(.vendor)"' | flat
}

test_a_vendor_picks_its_devices() {
	gpu i915 0000:00:02.0 8086:9a49
	gpu amdgpu 0000:03:00.0 1002:73bf
	is '0000:03:00.0 dgpu amdgpu AMD' "$(kinds -d amd)"
	is '0000:00:02.0 igpu i915 Intel' "$(kinds -d Intel)"
}

test_an_address_does_not_decide_the_kind() {
	gpu amdgpu 0000:00:02.0 1002:73bf
	gpu i915 0000:01:00.0 8086:9a49
	gpu i915 0000:02:00.0 8086:56a5
	gpu xe 0000:03:00.0 8086:fffe
	put "$dev" hwmon/hwmon1/name=xe
	is 'dgpu igpu dgpu dgpu' "$(kinds | tr '|' '\n' | cut -d ' ' -f 2 | xargs)"
}

test_a_driver_that_hides_behind_another_name_is_known() {
	gpu virtio-pci 0000:00:01.0
	gpu panfrost fb000000.gpu
	gpu RKNPU fdab0000.npu
	gpu rockchip-drm display-subsystem
	is '0000:00:01.0 dgpu virtio_gpu null|fb000000.gpu igpu panfrost Arm|fdab0000.npu npu RKNPU Rockchip' "$(kinds)"
}

test_a_jetsons_display_controller_is_no_second_gpu() {
	gpu nv_platform 13800000.display
	gpu tyr fb000000.gpu
	is 'fb000000.gpu igpu tyr Arm' "$(kinds)"
}

test_a_node_may_hang_on_a_device_with_no_driver() {
	gpu faux_driver vgem
	is '' "$(kinds)"
	rm "$dev/driver"
	npu none rknn
	rm "$dev/driver"
	is 'rknn npu rocket Rockchip' "$(kinds)"
}

test_a_machine_with_only_a_display_is_told_so() {
	display qxl 0000:00:01.0
	is 'gpubar: no GPU found: the qxl device only drives a display|exit 1' "$(gpubar -l 2>&1 | flat)"
}

test_of_idle_devices_one_with_a_lit_display_leads() {
	gpu i915 0000:00:02.0
	igpu=$dev
	gpu amdgpu 0000:03:00.0
	put "$dev/drm/card1/card1-DP-1" enabled=enabled dpms=On
	is 'dGPU 0%' "$(gpubar -n 12 | uniq)"
	at() {
		[ "$1" != 2250 ] || put "$dev/drm/card1/card1-DP-1" enabled=disabled
		[ "$1" != 2250 ] || put "$igpu/drm/card0/card0-eDP-1" enabled=enabled dpms=On
	}
	is 'dGPU 0%|iGPU 0%' "$(gpubar -n 15 | uniq | flat)"
	rm -r "$igpu/drm/card0/card0-eDP-1"
	at() { :; }
	nvidia 0
	put "$machine/nvml" display=1
	is nvidia "$(gpubar -1 -f '{driver}')"
}

test_a_node_that_a_container_renamed_goes_by_its_number() {
	gpu i915 0000:00:02.0 8086:9a49
	gpu amdgpu 0000:03:00.0 1002:73bf
	rm "$machine"/dev/dri/*
	char_device dri/renderD128 226:129
	process 100 game
	holds 100 5
	at() { fdinfo 100 5 1 "engine-gfx:$(busy 40 "$1")"; }
	is '["amdgpu",["renderD128"],40]' "$(json '[.driver, .nodes, .busy]' -1)"
	is 'GPU 40%' "$(gpubar -1 -d /dev/dri/renderD128)"
}

test_wsl_has_its_gpus_from_nvml_alone() {
	put "$machine/nvml" init=0 count=2 gpu=42 display=0
	is '' "$(kinds)"
	char_device dxg 10:127
	is 'dxg0 dgpu nvidia NVIDIA|dxg1 dgpu nvidia NVIDIA' "$(kinds)"
	is 'dGPU0 42%' "$(gpubar -n 12 | uniq)"
}

test_every_output_copes_with_no_device() {
	for output in $(gpubar -h | sed -n 's/^-o://p'); do
		has 'n/a' "$(gpubar -1 -o "$output" -f '{graph|color} {busy|ramp:a} {top}' 2>&1 | sed 's/null/n\/a/')"
	done
}

# privately SETUP COMMAND...: where SETUP may mount over the host's folders
privately() {
	setup=$1
	shift
	unshare -rm sh -c "$setup"' && LD_PRELOAD=libumockdev-preload.so.0 exec "$@"' - \
		"$built/gpubar" --proc "$machine/proc" "$@"
}

test_nvidias_library_is_found_where_nixos_has_it() {
	unshare -rm mount -t tmpfs none /run || skip 'cannot mount in a namespace'
	nvidia 42
	unset LD_LIBRARY_PATH
	is 'GPU 42%' "$(privately "mount -t tmpfs none /run && mkdir -p /run/opengl-driver/lib &&
		cp $built/libnvidia-ml.so.1 /run/opengl-driver/lib" -1)"
}

test_a_gzipped_list_of_names_is_pointed_out() {
	unshare -rm mount -t tmpfs none /usr/share || skip 'cannot mount in a namespace'
	gpu xe 0000:03:00.0 8086:e20b
	listed=$(privately 'mount -t tmpfs none /usr/share && : >/usr/share/pci.ids.gz' -l)
	has 'Intel 8086:e20b' "$listed"
	has 'cannot read: /usr/share/pci.ids.gz' "$listed"
}

test_a_gpu_that_is_named_by_its_label_keeps_an_npu_off_the_line() {
	gpu amdgpu 0000:03:00.0
	npu intel_vpu 0000:00:0b.0
	at() { put "$dev" npu_busy_time_us=$(($1 * 900)); }
	gpubar -1 -d GPU,intel >"$scratch/out"
	is 'GPU 0%|' "$(cat "$scratch/out")|$(reads npu_busy)"
}
