// For Quickshell: put this file beside shell.qml, and Gpu {} in your bar.
import QtQuick
import Quickshell.Io

Text {
    id: root
    property var gpu: ({ text: "", alt: "unknown" })
    property color normal: "white"

    text: gpu.text
    textFormat: Text.RichText // it reads what -o waybar has escaped
    color: ({ warning: "#c77700", critical: "#e5484d", asleep: "#888888" })[gpu.alt] ?? normal

    Process {
        id: gpubar
        command: ["gpubar", "-o", "waybar", "-t", "", "--signal", "1",
            "-F", "{?{pin}?}{label} {busy}{? {temp}?}{? {top}?}"]
        running: true
        stdout: SplitParser { onRead: line => root.gpu = JSON.parse(line) }
    }
    MouseArea {
        anchors.fill: parent
        onClicked: gpubar.signal(10) // SIGUSR1
        onWheel: wheel => gpubar.signal(wheel.angleDelta.y < 0 ? 36 : 37) // glibc's SIGRTMIN+2, +3
    }
}
