"""A mock model on loopback, which speaks the four APIs and keeps what it was sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DELEGATE = "Hand this to a subagent."
BRIEF = "This is the subagent's brief."


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        """The text of each request: all of its strings, joined."""
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = "\n".join(_strings(body))
        self.server.requests.append(text)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in _reply(self.path, text):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if "/chat/completions" in self.path:
            self.wfile.write(b"data: [DONE]\n\n")

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_):
        pass


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _reply(path, text):
    if "/chat/completions" in path:
        delta = {"role": "assistant", "content": "ok"}
        return [{"id": "1", "choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]}]
    if "/responses" in path:
        content = [{"type": "output_text", "text": "ok"}]
        item = {"type": "message", "role": "assistant", "content": content}
        return [
            {"type": "response.created", "response": {"id": "r"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "r"}},
        ]
    if "/messages" in path:
        return _messages(delegate=DELEGATE in text and BRIEF not in text)
    content = {"role": "model", "parts": [{"text": "ok"}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


def _messages(delegate):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "role": "assistant", "model": "m", "content": [], "usage": usage}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "ok"}
    if delegate:
        task = {"description": "Look", "prompt": BRIEF, "subagent_type": "general-purpose"}
        block = {"type": "tool_use", "id": "toolu_1", "name": "Agent", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(task)}
    stop = {"stop_reason": "tool_use" if delegate else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"type": "message"}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]
