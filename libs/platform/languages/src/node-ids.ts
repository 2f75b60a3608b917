import type { Definition } from './facts.js';

/** Made of path and qualified name alone, so that it means the same after any ingest and in every view. */
export function nodeId(path: string, definition?: Pick<Definition, 'kind' | 'name'>): string {
  return definition ? `file::${path}::${definition.kind}::${definition.name}` : `file::${path}`;
}

const NODE_ID = /^file::(.+?)(?:::(fn|class|interface|struct|enum|trait|type|mod|var)::(.+))?$/s;

export function readNodeId(id: string): { path: string; kind?: string; name?: string } | undefined {
  const [, path, kind, name] = NODE_ID.exec(id) ?? [];
  return path === undefined ? undefined : { path, kind, name };
}
