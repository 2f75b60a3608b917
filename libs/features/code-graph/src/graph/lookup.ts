import { MindError, viewPath } from '#contracts';
import { lastName, readNodeId } from '#platform/languages';
import { exactName, forEachPart } from '#platform/text-search';
import type { Graph } from './graph.js';
import type { CodeNode, GraphFile } from './graph-file.js';

const MOST_NAMED = 10;

function filesAt(graph: Graph, typed: string): GraphFile[] {
  const path = viewPath(typed);
  if (path === undefined) return [];
  const exact = graph.file(path);
  return exact ? [exact] : graph.files.filter((file) => file.path.endsWith(`/${path}`));
}

/** The symbols whose name ends so, in any case. */
export function symbolsLike(files: readonly GraphFile[], name: string): CodeNode[] {
  const [term, ending] = [exactName(lastName(name)), `.${name.toLowerCase()}`];
  const found: CodeNode[] = [];
  for (const file of files) forEachPart(file.parse.words, term, (part) => found.push(file.node(part - 1)));
  return found.filter(({ definition }) => definition && `.${definition.name.toLowerCase()}`.endsWith(ending));
}

function symbolsCalled(files: readonly GraphFile[], typed: string, kind?: string): CodeNode[] {
  const name = typed.replaceAll('::', '.').replace(/\(\)$/, '');
  const named = symbolsLike(files, name).filter(
    ({ definition }) =>
      `.${definition?.name}`.endsWith(`.${name}`) && (kind === undefined || definition?.kind === kind),
  );
  const whole = named.filter(({ definition }) => definition?.name === name);
  // Across files, `run` may as well mean `Job.run`. Within one, the whole name settles it.
  return files.length === 1 && whole.length > 0 ? whole : named;
}

/** What an id, a name, a path, the end of a path or `path#Name` may mean. */
export function nodesCalled(graph: Graph, typed: string): CodeNode[] {
  const exact = graph.node(typed);
  if (exact) return [exact];
  const id = readNodeId(typed);
  const files = filesAt(graph, id?.path ?? typed);
  if (id?.name !== undefined) return symbolsCalled(files, id.name, id.kind);
  if (files.length > 0) return files.map((file) => file.node());
  const [, path, name] = /^(.+?)(?:#|::)(.+)$/s.exec(id?.path ?? typed) ?? [];
  const inPath = path && name ? symbolsCalled(filesAt(graph, path), name) : [];
  return inPath.length > 0 || id ? inPath : symbolsCalled(graph.files, typed);
}

export function ambiguous(typed: string, nodes: CodeNode[]): MindError {
  const candidates = nodes
    .map((node) => ({ id: node.id, rank: Number(node.isTest) }))
    .sort((a, b) => a.rank - b.rank || (a.id < b.id ? -1 : 1))
    .slice(0, MOST_NAMED)
    .map(({ id }) => id);
  return new MindError('invalid', `${typed} could be any of ${nodes.length} nodes.`, {
    hint: `Give one id: ${candidates.join(', ')}${nodes.length > MOST_NAMED ? ', or find it with activate' : ''}.`,
    details: { candidates },
  });
}

export function nodeCalled(graph: Graph, typed: string, view: string): CodeNode {
  const nodes = nodesCalled(graph, typed);
  if (nodes.length > 1) throw ambiguous(typed, nodes);
  if (nodes[0]) return nodes[0];
  throw new MindError('not_found', `${view} of ${graph.project} has no ${typed}.`, {
    hint: 'Find its id with activate. If it is new, ingest it first.',
  });
}
