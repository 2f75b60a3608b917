import {
  type Attributes,
  context,
  propagation,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { MindError } from '#contracts';

/** W3C trace context, as it travels in headers, bus messages and events. */
export interface TraceCarrier {
  traceparent?: string;
  tracestate?: string;
}

export interface SpanOptions {
  kind?: keyof typeof SpanKind;
  /** The context that came from another process. Without it, the span continues the current one. */
  parent?: TraceCarrier;
  attributes?: Attributes;
}

const tracer = trace.getTracer('fleetmind');

/** Exports spans if an OTLP endpoint is set, and does nothing otherwise. Returns how to flush and stop. */
export async function startTracing(service: string, env: NodeJS.ProcessEnv): Promise<() => Promise<void>> {
  if (!env.OTEL_EXPORTER_OTLP_ENDPOINT && !env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) {
    return () => Promise.resolve();
  }
  const { NodeSDK } = await import('@opentelemetry/sdk-node');
  const serviceName = env.OTEL_SERVICE_NAME ?? `fleetmind-${service}`;
  const sdk = new NodeSDK({ serviceName, metricReaders: [], logRecordProcessors: [] });
  sdk.start();
  return () => sdk.shutdown();
}

export function currentTrace(): TraceCarrier {
  const carrier: TraceCarrier = {};
  propagation.inject(context.active(), carrier);
  return carrier;
}

/** Runs work in a span. A failure is recorded by its code alone, because a message may quote users' text. */
export function inSpan<Result>(
  name: string,
  options: SpanOptions,
  work: () => Promise<Result>,
): Promise<Result> {
  const parent = options.parent ? propagation.extract(ROOT_CONTEXT, options.parent) : context.active();
  const settings = { kind: SpanKind[options.kind ?? 'INTERNAL'], attributes: options.attributes };
  return tracer.startActiveSpan(name, settings, parent, async (span) => {
    try {
      return await work();
    } catch (error) {
      span.setAttribute('error.type', error instanceof MindError ? error.code : 'internal');
      span.setStatus({ code: SpanStatusCode.ERROR });
      throw error;
    } finally {
      span.end();
    }
  });
}
