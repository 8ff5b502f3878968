"""Just enough of an RTSP camera for rtspsrc: one JPEG stream over UDP, on the loopback address."""

import contextlib
import re
import socketserver
import subprocess
import threading

DESCRIPTION = (
    "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=camera\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"
    "m=video 0 RTP/AVP 26\r\na=control:video\r\n"
)


class Session(socketserver.StreamRequestHandler):
    def handle(self):
        while request := "".join(
            iter(lambda: self.rfile.readline().decode().strip(), "")
        ):
            sequence = re.search(r"CSeq: (\d+)", request)[1]
            headers, body = self.answer(request)
            reply = (
                f"RTSP/1.0 200 OK\r\nCSeq: {sequence}\r\nSession: 1\r\n{headers}"
                f"Content-Length: {len(body)}\r\n\r\n{body}"
            )
            self.wfile.write(reply.encode())

    def answer(self, request):
        if request.startswith("OPTIONS"):
            return "Public: DESCRIBE, SETUP, PLAY, TEARDOWN\r\n", ""
        if request.startswith("DESCRIBE"):
            return "Content-Type: application/sdp\r\n", DESCRIPTION
        if request.startswith("SETUP"):
            ports = re.search(r"client_port=(\d+)-\d+", request)
            self.port = ports[1]
            return f"Transport: RTP/AVP;unicast;{ports[0]}\r\n", ""
        if request.startswith("PLAY"):
            line = (
                f"gst-launch-1.0 -q {self.server.source} ! videoconvert ! video/x-raw,format=I420 !"
                f" jpegenc ! rtpjpegpay ! udpsink host=127.0.0.1 port={self.port}"
            )
            self.server.senders.append(subprocess.Popen(line.split()))
        return "", ""


@contextlib.contextmanager
def rtsp_camera(source):
    """Serves a live GStreamer source, and gives its address."""
    with socketserver.TCPServer(("127.0.0.1", 0), Session) as server:
        server.source, server.senders = source, []
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"rtsp://127.0.0.1:{server.server_address[1]}/"
        finally:
            server.shutdown()
            for sender in server.senders:
                sender.kill()
                sender.wait()
