import { type EntryText, type Kind, KINDS, LIMITS, nameSchema, refusal, splitList } from '#contracts';
import { clip, type Heading, headingsOf } from '#platform/text-search';
import { readFrontmatter } from './frontmatter.js';

const REQUIRED_SECTIONS: Record<Kind, string[]> = {
  note: [],
  system: ['Goal', 'Approach', 'Key files'],
  workflow: ['Goal', 'Steps'],
  fix: ['Problem', 'Solution'],
  gotcha: ['What happens', 'Avoid it'],
  decision: ['Decision', 'Why'],
  runbook: ['Purpose', 'Steps', 'Verify'],
  overview: ['Stack', 'Layout'],
};

const DERIVED_TITLE_LENGTH = 80;

export type Given = EntryText['given'];

/** An entry's content and arguments, read and checked. */
export interface Draft {
  content: string;
  bodyStart: number;
  kind: Kind;
  /** From the frontmatter or the argument. */
  project: string | undefined;
  /** What the frontmatter states. */
  stated: Given;
  given: Given;
  derivedTitle: string;
  facets: EntryText['facets'];
}

export interface DraftInput extends Given {
  content: string;
  project?: string;
}

/** Refuses a bad entry with all of its problems at once. */
export function draftOf(input: DraftInput): Draft {
  const content = input.content.replace(/^\uFEFF+/, '').replace(/\r\n?/g, '\n');
  const { fields, bodyStart } = readFrontmatter(content);
  const body = content.slice(bodyStart);
  const headings = headingsOf(body);
  const check = new FieldChecks(fields);
  const draft: Draft = {
    content,
    bodyStart,
    kind: check.kind(headings),
    project: check.project(input.project),
    stated: {
      title: check.text('title', LIMITS.titleLength),
      tags: check.list('tags', LIMITS.tags, LIMITS.nameLength),
      refs: check.refs(check.list('refs', LIMITS.refs, LIMITS.refLength)),
    },
    given: { title: input.title || undefined, tags: input.tags, refs: check.refs(input.refs) },
    derivedTitle: titleFrom(body, headings, fields.get('description') ?? fields.get('name')),
    facets: { engine: check.facet('engine'), genre: check.facet('genre'), platform: check.facet('platform') },
  };
  if (!draft.derivedTitle && !draft.stated.title && !draft.given.title)
    check.problems.push('the entry has no text');
  if (check.problems.length > 0)
    throw refusal('invalid', check.problems, 'Correct the entry and call again.');
  return draft;
}

function titleFrom(body: string, headings: Heading[], described: unknown): string {
  const top = headings.find(({ level, text }) => level === 1 && text !== '');
  if (top) return clip(top.text, LIMITS.titleLength);
  if (typeof described === 'string' && described.trim()) return clip(described, LIMITS.titleLength);
  const lines = body.split('\n').filter((line) => line.trim() !== '');
  const prose = lines.find((line) => /[\p{L}\p{N}]/u.test(line) && !/^\s*(?:#{1,6}\s|```|~~~)/.test(line));
  return clip(prose ?? lines[0] ?? '', DERIVED_TITLE_LENGTH);
}

function sectionName(heading: string): string {
  return (heading.toLowerCase().match(/\p{L}+/gu) ?? []).join(' ');
}

class FieldChecks {
  readonly problems: string[] = [];

  constructor(private readonly fields: Map<string, unknown>) {}

  text(name: string, longest: number): string | undefined {
    const value = this.fields.get(name) ?? '';
    if (typeof value !== 'string') this.problems.push(`${name} must be a single value`);
    else if (value.length > longest) this.problems.push(`${name} is over the limit of ${longest} characters`);
    else return value.trim() || undefined;
    return undefined;
  }

  list(name: string, most: number, longest: number): string[] | undefined {
    const value = this.fields.get(name);
    if (value === undefined || value === null) return undefined;
    const items: unknown = typeof value === 'string' ? splitList(value) : value;
    if (!Array.isArray(items) || !items.every((item): item is string => typeof item === 'string')) {
      this.problems.push(`${name} must be a list of plain values`);
    } else if (items.length > most || items.some((item) => item.length > longest)) {
      this.problems.push(`${name} is over the limit of ${most} values of ${longest} characters`);
    } else {
      return items.map((item) => item.trim()).filter(Boolean);
    }
    return undefined;
  }

  facet(name: string): string[] {
    return this.list(name, LIMITS.tags, LIMITS.nameLength) ?? [];
  }

  kind(headings: Heading[]): Kind {
    const stated = this.text('kind', LIMITS.nameLength)?.toLowerCase() ?? 'note';
    const kind = KINDS.find((known) => known === stated);
    if (!kind)
      this.problems.push(
        `kind must be one of ${KINDS.join(', ')} (if the opening --- block is not frontmatter, put it in a code fence)`,
      );
    const present = new Set(headings.map(({ text }) => sectionName(text)));
    for (const section of REQUIRED_SECTIONS[kind ?? 'note']) {
      if (!present.has(sectionName(section)))
        this.problems.push(`the kind ${kind} needs the section "## ${section}"`);
    }
    return kind ?? 'note';
  }

  project(argument: string | undefined): string | undefined {
    const stated = this.text('project', LIMITS.nameLength);
    if (stated === undefined) return argument;
    const { data: project, error } = nameSchema.safeParse(stated);
    if (error) this.problems.push(`project ${error.issues[0]?.message}`);
    else if (argument && argument !== project)
      this.problems.push(`the frontmatter names the project ${project}, but the call names ${argument}`);
    return project;
  }

  refs(refs: string[] | undefined): string[] | undefined {
    return refs?.map((typed) => {
      const [, project = '', path = ''] = /^([^:]+):(.*)$/.exec(typed.replaceAll('\\', '/')) ?? [];
      const relative = path.trim().replace(/^\.\//, '');
      const isInside = /^[^/#]/.test(relative) && !relative.split('/').includes('..');
      if (!isInside || !nameSchema.safeParse(project).success) {
        this.problems.push(
          `the ref "${clip(typed, 80)}" must be project:path or project:path#Symbol, with a path inside the project`,
        );
      }
      return `${project.trim()}:${relative}`;
    });
  }
}
