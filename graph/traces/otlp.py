"""Sends finished turns to an OpenTelemetry collector, from a thread that no turn waits for."""

import asyncio
import contextlib
import logging
import queue
import threading
from typing import TYPE_CHECKING, Any

from graph.traces.spans import Record

if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer

log = logging.getLogger(__name__)

BACKLOG = 1000
BATCH = 50
CLOSE_SECONDS = 2


class Exporter:
    def __init__(self, url: str, with_text: bool) -> None:
        self._url = url.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
        self._with_text = with_text
        self._waiting: queue.Queue[Record | None] = queue.Queue(BACKLOG)
        self._thread = threading.Thread(target=self._work, name="otlp", daemon=True)
        self._thread.start()

    def send(self, record: Record | None) -> None:
        """What does not fit in the backlog is dropped. None ends the thread."""
        with contextlib.suppress(queue.Full):
            self._waiting.put_nowait(record)

    async def close(self) -> None:
        self.send(None)
        await asyncio.to_thread(self._thread.join, CLOSE_SECONDS)

    def _work(self) -> None:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExportResult
        from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

        # It logs every retry, with the address. The warning below says it once.
        logging.getLogger("opentelemetry.exporter").setLevel(logging.CRITICAL)
        collector, made = OTLPSpanExporter(self._url, timeout=5), InMemorySpanExporter()
        resource = Resource({"service.name": "homeroom"})
        provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        provider.add_span_processor(SimpleSpanProcessor(made))
        tracer, working = provider.get_tracer("homeroom"), True
        while True:
            batch = [self._waiting.get()]
            while len(batch) < BATCH and not self._waiting.empty():
                batch.append(self._waiting.get())
            for record in filter(None, batch):
                self._spans(tracer, record)
            if spans := made.get_finished_spans():
                worked, working = working, collector.export(spans) is SpanExportResult.SUCCESS
                made.clear()
                if worked and not working:
                    log.warning("HOMEROOM_OTLP_URL takes no spans; they are dropped until it does.")
            if None in batch:
                return

    def _spans(self, tracer: "Tracer", record: Record) -> None:
        from opentelemetry.trace import StatusCode, set_span_in_context

        def span(parent: "Span | None", name: str, of: Any, error: str, notes: Any) -> "Span":
            context = set_span_in_context(parent) if parent else None
            start = int(of.started * 1e9)
            made = tracer.start_span(name, context, attributes=notes, start_time=start)
            if error:
                made.set_status(StatusCode.ERROR, error)
            made.end(start + int(of.seconds * 1e9))
            return made

        notes: dict[str, Any] = {"homeroom.event": record.key, "homeroom.kind": record.kind}
        if self._with_text and record.event:
            notes |= {"homeroom.said": record.said, "homeroom.replies": record.replies}
        failure = "" if record.status == "done" else record.error or record.status
        turn = span(None, "turn", record, failure, notes)
        for step in record.steps:
            node = span(turn, step.name, step, step.error, {})
            for call in step.calls:
                operation = "chat" if call.kind == "model" else "execute_tool"
                # A model can make a tool's name up, from the student's words.
                name = "unknown" if call.outcome == "unknown tool" else call.name
                notes = {"gen_ai.operation.name": operation, "homeroom.role": call.role}
                if call.kind == "model":
                    notes["gen_ai.request.model"] = name
                    notes["gen_ai.usage.input_tokens"] = call.tokens_in
                    notes["gen_ai.usage.output_tokens"] = call.tokens_out
                    notes["homeroom.endpoint"] = call.detail
                else:
                    notes["gen_ai.tool.name"] = name
                    if self._with_text:
                        notes["gen_ai.tool.call.arguments"] = call.detail
                error = "" if call.outcome == "ok" else call.outcome
                span(node, f"{operation} {name}", call, error, notes)
