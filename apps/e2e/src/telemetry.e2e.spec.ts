import { expect, it, onTestFinished } from 'vitest';
import { startHttpStub } from '#tools/testing';
import { newWorkspace, ownFleet, TOPOLOGIES } from './harness.js';
import { mcpClient } from './mcp-clients.js';

const [TRACE, CALLER_SPAN] = ['0123456789abcdef0123456789abcdef', '0123456789abcdef'];

it.each(TOPOLOGIES)(
  'on %s, one trace runs from the MCP call to the append, and no span or log holds text or a key',
  async (topology) => {
    const collector = await startHttpStub(() => ({}));
    const fleet = await ownFleet(
      topology,
      {
        OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
        OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
        MIND_LOG_LEVEL: 'debug',
      },
      { services: ['gateway', 'memory'] },
    );
    onTestFinished(collector.stop);
    const admin = await newWorkspace(fleet);
    const client = await mcpClient('SDK v2 on 2026-07-28', admin);
    await client.callTool({
      name: 'mem_add',
      arguments: { content: 'zebra stripes' },
      _meta: { traceparent: `00-${TRACE}-${CALLER_SPAN}-01` },
    });
    await client.use('mem_read', { id: 'zebra' });
    await fleet.stop();

    const spans = collector.requests.flatMap(({ body }) =>
      body.resourceSpans.flatMap(({ resource, scopeSpans }) => {
        const service = resource.attributes.find(({ key }) => key === 'service.name').value.stringValue;
        return scopeSpans.flatMap((scope) => scope.spans.map((span) => ({ ...span, service })));
      }),
    );
    const below = (parent) =>
      spans
        .filter((span) => span.traceId === TRACE && span.parentSpanId === parent)
        .flatMap((span) => [`${span.service}: ${span.name}`, ...below(span.spanId)]);
    const [gateway, memory] = (topology === 'solo' ? ['solo', 'solo'] : ['gateway', 'memory']).map(
      (name) => `fleetmind-${name}`,
    );
    expect(below(CALLER_SPAN)).toEqual([
      `${gateway}: mcp mem_add`,
      `${gateway}: request mind.memory.mem_add`,
      `${memory}: handle mem_add`,
      `${memory}: append`,
    ]);
    expect(spans.find(({ name }) => name === 'mcp mem_read').attributes).toContainEqual({
      key: 'error.type',
      value: { stringValue: 'not_found' },
    });

    const logs = fleet.replicas.flatMap(({ output }) =>
      output
        .split('\n')
        .filter((line) => line.startsWith('{'))
        .map((line) => JSON.parse(line)),
    );
    expect(logs).toContainEqual(
      expect.objectContaining({ level: 'debug', operation: 'mem_add', trace_id: TRACE }),
    );
    expect(JSON.stringify([collector.requests, logs])).not.toMatch(
      new RegExp(`zebra|${admin.key}|${fleet.operatorKey}`),
    );
  },
);
