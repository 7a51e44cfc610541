// For Quickshell: put this file beside shell.qml, and Gpu {} in your bar.
import QtQuick
import Quickshell
import Quickshell.Io

Text {
    id: root
    property var gpu: ({ text: "", class: "unknown", tooltip: "" })
    property color normal: "white"

    text: gpu.text
    textFormat: Text.PlainText // or a process's name could be taken for markup
    color: ({ warning: "#c77700", critical: "#e5484d", asleep: "#888888" })[gpu.class] ?? normal

    Process {
        id: gpubar
        command: ["gpubar", "-o", "json", "-t", "{details}", "--signal", "1",
            "-F", "{?{pin}?}{label} {busy}{? {temp}?}{? {top}?}"]
        running: true
        stdout: SplitParser { onRead: line => root.gpu = JSON.parse(line) }
        onRunningChanged: if (!running) root.gpu = { text: "GPU n/a", class: "unknown", tooltip: "gpubar has ended" }
    }
    Timer { interval: 5000; repeat: true; running: !gpubar.running; onTriggered: gpubar.running = true }
    MouseArea {
        id: mouse
        anchors.fill: parent
        hoverEnabled: true
        onClicked: gpubar.signal(10) // SIGUSR1
        onWheel: wheel => gpubar.signal(wheel.angleDelta.y < 0 ? 36 : 37) // glibc's SIGRTMIN+2, +3
    }
    PopupWindow {
        visible: mouse.containsMouse
        anchor.item: root
        anchor.edges: Edges.Bottom | Edges.Left
        anchor.adjustment: PopupAdjustment.FlipY | PopupAdjustment.SlideX
        implicitWidth: details.implicitWidth
        implicitHeight: details.implicitHeight
        color: "#1e1e2e"

        Text {
            id: details
            text: root.gpu.tooltip
            textFormat: Text.PlainText
            font.family: "monospace"
            color: "white"
            padding: 8
        }
    }
}
