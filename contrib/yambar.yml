# Add this to one of the bar's lists of modules. The path must be absolute.
- script:
    path: /usr/local/bin/gpubar
    args: [-o, yambar, --signal, 1, -f, "{?{pin}?}{label} {busy:4}", -F, "{?{pin}?}{label} {busy:4}{? {temp}?}{? {top}?}"]
    content:
      map:
        on-click:
          left: "kill -USR1 {pid}"
          wheel-down: "kill -s RTMIN+2 {pid}"
          wheel-up: "kill -s RTMIN+3 {pid}"
        default: {string: {text: "{text}"}}
        conditions:
          class == asleep: {string: {text: "{text}", foreground: 888888ff}}
          class == warning: {string: {text: "{text}", foreground: c77700ff}}
          class == critical: {string: {text: "{text}", foreground: e5484dff}}
