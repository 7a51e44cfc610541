# Use it with callPackage. It has only been parsed, never built.
#
# The Nix store cannot hold a capability. For exact figures on an Intel GPU, add
# this to a NixOS configuration, and have the bar run /run/wrappers/bin/gpubar:
#
#   security.wrappers.gpubar = {
#     source = lib.getExe (pkgs.callPackage ./gpubar/contrib/gpubar.nix { });
#     owner = "root";
#     group = "root";
#     capabilities = "cap_perfmon,cap_wake_alarm+p";
#   };
{ lib, stdenv, pkg-config, json_c, libdrm, hwdata, addDriverRunpath }:

stdenv.mkDerivation {
  pname = "gpubar";
  version = "0.5.0";
  src = lib.cleanSource ./..;

  nativeBuildInputs = [ pkg-config ];
  buildInputs = [ json_c libdrm ];
  makeFlags = [ "PREFIX=${placeholder "out"}" ];

  preBuild = ''
    rm -rf build
    cp config.def.h config.h
    cat >>config.h <<END
    #undef PCI_IDS
    #define PCI_IDS "${hwdata}/share/hwdata/pci.ids"
    #undef AMDGPU_IDS
    #define AMDGPU_IDS "${libdrm}/share/libdrm/amdgpu.ids"
    #undef NVML_LIBRARIES
    #define NVML_LIBRARIES "${addDriverRunpath.driverLink}/lib/libnvidia-ml.so.1", "libnvidia-ml.so.1"
    END
  '';

  meta = {
    description = "GPU and NPU load for a status bar";
    license = lib.licenses.mit;
    mainProgram = "gpubar";
    platforms = lib.platforms.linux;
  };
}
