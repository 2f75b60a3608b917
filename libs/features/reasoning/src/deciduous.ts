import { z } from 'zod';
import {
  EDGE_TYPES,
  isRecord,
  MindError,
  newNode,
  type PortableEdge,
  type PortableNode,
  readArguments,
  refuseUnstorable,
  splitList,
} from '#contracts';
import { derivedId } from '#platform/event-log';
import { refuseSecrets } from '#platform/secrets';
import { readFile } from './files.js';
import type { Edge, Node } from './node.js';

/** Names from its earlier releases. */
const RENAMED = new Map([
  ['feedback', 'observation'],
  ['done', 'completed'],
]);
const OWN_ID = /^node_[0-9a-f]{16}$/;
const importedNode = z.object({
  ...newNode.shape,
  title: z.string().trim().min(1).max(2_000),
  branch: z.string().max(300).optional(),
});

/** A node of our own export is itself. Any other is the same node at each import into one project. */
function idOf(project: string | null, changeId: string): string {
  return OWN_ID.test(changeId) ? changeId : derivedId('node', project ?? '', changeId);
}

function metadataOf({ metadata_json }: Pick<PortableNode, 'metadata_json'>): Record<string, unknown> {
  try {
    const metadata: unknown = JSON.parse(metadata_json || '{}');
    if (isRecord(metadata) || metadata === null) return metadata ?? {};
  } catch {
    // The same message serves.
  }
  throw new MindError('invalid', 'metadata_json does not hold a JSON object.');
}

function refuseUnfit(value: object): void {
  refuseUnstorable(value);
  refuseSecrets(value);
}

/** Throws what is wrong with it. */
export function nodeFrom(origin: PortableNode, project: string | null, author: string): Node {
  const { confidence, branch, commit, prompt, files } = metadataOf(origin);
  const [node_type, status] = [origin.node_type, origin.status].map((name) => RENAMED.get(name) ?? name);
  const named = typeof files === 'string' ? splitList(files) : files;
  const facts = readArguments(importedNode, {
    ...origin,
    node_type,
    status,
    confidence,
    branch: branch || null,
    commit: commit || null,
    prompt,
    files: named,
  });
  refuseUnfit({ ...origin, metadata_json: metadataOf(origin) });
  return {
    ...{
      ...facts,
      id: idOf(project, origin.change_id),
      status: facts.status ?? 'pending',
      project,
      author,
      origin,
    },
    // A path outside the repository is left out here, and is still in the origin.
    files: (facts.files ?? []).flatMap((file) => readFile(file, project) ?? []),
    created_at: new Date(origin.created_at).toISOString(),
    updated_at: new Date(origin.updated_at).toISOString(),
  };
}

export function edgeFrom(portable: PortableEdge, project: string | null): Edge {
  refuseUnfit(portable);
  const { edge_type } = readArguments(z.object({ edge_type: z.enum(EDGE_TYPES) }), portable);
  const [from, to] = [idOf(project, portable.from_change_id), idOf(project, portable.to_change_id)];
  const { id: number, weight, rationale, created_at } = portable;
  return {
    id: derivedId('edge', from, to, edge_type),
    from,
    to,
    edge_type,
    number,
    weight,
    rationale: rationale ?? undefined,
    created_at,
  };
}

export function changeIdOf({ id, origin }: Node): string {
  return origin?.change_id ?? id;
}

/** As it came, unless it has been changed here. */
export function portableNodeOf(node: Node): PortableNode {
  const {
    origin,
    node_type,
    title,
    description = null,
    status,
    confidence,
    branch,
    commit,
    prompt,
    files,
    created_at,
    updated_at,
  } = node;
  if (origin && Date.parse(origin.updated_at) === Date.parse(updated_at)) return origin;
  const metadata = {
    ...(origin && metadataOf(origin)),
    confidence,
    branch,
    commit,
    prompt,
    files: files.length > 0 ? files : undefined,
  };
  return {
    ...{ id: origin?.id, change_id: changeIdOf(node), node_type, title, description, status },
    ...{ created_at: origin?.created_at ?? created_at, updated_at, metadata_json: JSON.stringify(metadata) },
  };
}

export function portableEdgeOf(
  { number, edge_type, weight = 1, rationale, created_at }: Edge,
  from: Node,
  to: Node,
): PortableEdge {
  return {
    id: number,
    from_change_id: changeIdOf(from),
    to_change_id: changeIdOf(to),
    edge_type,
    weight,
    rationale: rationale ?? null,
    created_at,
  };
}
