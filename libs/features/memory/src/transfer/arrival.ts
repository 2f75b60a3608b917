import { hash } from 'node:crypto';
import { covers, type EntryRecord, type ImportedEntry, refuseUnstorable } from '#contracts';
import { withFields } from '#platform/frontmatter';
import { refuseSecrets } from '#platform/secrets';
import { type Draft, draftOf, invalidEntry } from '../entries/draft.js';
import { composeText, linksOf, newId } from '../entries/entry.js';
import { nameOf, outOfReach, type Writer } from '../entries/memory-state.js';
import { asOwnerOf, permittedNamespace, PRIVATE_PREFIX } from '../namespaces.js';
import { accepting } from '../staleness/anchors.js';
import type { Arrival } from './import.deciders.js';

export interface Destination {
  /** As the call names it. */
  named?: string;
  /** Where the caller's other writes go. */
  usual: string;
}

/** The same at every import, which is how a later one finds the entry, and how entries link before they exist. */
function idFor(namespace: string, key: string): string {
  return `ent_${hash('sha256', `${namespace}\n${key}`).slice(0, 16)}`;
}

function sound(draft: Draft): Draft {
  if (draft.problems.length > 0) throw invalidEntry(draft.problems);
  return draft;
}

function fromSource(
  by: Writer,
  item: ImportedEntry,
  { named, usual }: Destination,
): Omit<Arrival, 'proposalId'> {
  const namespace = permittedNamespace(by, named || (item.personal ? PRIVATE_PREFIX + by.agent : usual));
  const keys = new Map(Object.entries(item.links ?? {}));
  const relinked = (links?: string[]): string[] | undefined =>
    links?.map((link) => (keys.has(link) ? idFor(namespace, keys.get(link) ?? '') : link));
  const { content, facts } = sound(draftOf(item));
  const links = { related: relinked(facts.related), supersedes: relinked(facts.supersedes) };
  const draft = draftOf({
    ...item,
    content: linksOf(facts).some((link) => keys.has(link)) ? withFields(content, links) : content,
  });

  const retired = item.retired && {
    ...item.retired,
    by: item.retired.by && idFor(namespace, item.retired.by),
  };
  const source = {
    label: 'import',
    path: item.key,
    ...item.source,
    hash: hash('sha256', JSON.stringify([content, draft.given, retired, item.project]), 'base64url'),
  };
  const entry = {
    ...{
      id: idFor(namespace, item.key),
      version: 1,
      namespace,
      project: draft.project ?? item.project ?? null,
      kind: draft.kind,
    },
    author: nameOf(by, namespace),
    text: { ...composeText(draft), source },
  };
  return { entry, retired, isExported: false };
}

function fromExport(
  by: Writer,
  { content }: ImportedEntry,
  record: EntryRecord,
  { named }: Destination,
): Omit<Arrival, 'proposalId'> {
  const { id, version, title, tags, refs, source, shared_from, retired, created_at } = record;
  const namespace = named
    ? permittedNamespace(by, named)
    : permittedNamespace(asOwnerOf(by, record.namespace), record.namespace);
  // No key can put words in the mouth of an agent that it may not speak as.
  const credited = (agent: string): string => (covers(by.agents, agent) ? agent : nameOf(by, namespace));
  const draft = sound(draftOf({ content, title, tags, refs }));
  const text = composeText(draft);
  const entry = {
    ...{
      id,
      version,
      namespace,
      project: draft.project ?? record.project ?? null,
      kind: draft.kind,
      created_at,
    },
    author: credited(record.author),
    written: { by: credited(record.updated_by), at: record.updated_at },
    text: { ...text, source, shared_from, anchors: accepting(text.refs, record.anchors) },
  };
  return { entry, retired, isExported: true };
}

/** Throws what is wrong with one entry of an import. Its project, refs and links may come later, and are not checked. */
export function arrivalOf(by: Writer, item: ImportedEntry, destination: Destination): Arrival {
  refuseUnstorable(item);
  refuseSecrets(item);
  const arrival = item.record
    ? fromExport(by, item, item.record, destination)
    : fromSource(by, item, destination);
  const refusal = outOfReach(by, arrival.entry.project);
  if (refusal) throw refusal;
  return { ...arrival, proposalId: newId('prop') };
}
