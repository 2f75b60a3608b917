import { type Kind, KINDS, LIMITS, nameSchema, readRef, splitList } from '#contracts';

import { clip, type Heading } from '#platform/text-search';
import { KIND_RULES } from './kinds.js';

/** How YAML spells nothing. Every scalar arrives as a string. */
const NOTHING = /^(?:null|~)?$/i;

function sectionName(heading: string): string {
  return (heading.toLowerCase().match(/\p{L}+/gu) ?? []).join(' ');
}

/** Reads an entry's frontmatter, and notes each problem instead of stopping at it. */
export class FieldChecks {
  readonly problems: string[] = [];

  constructor(private readonly fields: Map<string, unknown>) {}

  text(name: string, longest: number): string | undefined {
    const value = this.fields.get(name) ?? '';
    if (typeof value !== 'string') this.problems.push(`${name} must be a single value`);
    else if (value.length > longest) this.problems.push(`${name} is over the limit of ${longest} characters`);
    else return NOTHING.test(value.trim()) ? undefined : value.trim();
    return undefined;
  }

  list(name: string, most: number, longest: number): string[] | undefined {
    const value = this.fields.get(name);
    if (value === undefined || value === null) return undefined;
    const items: unknown = typeof value === 'string' ? splitList(value.replace(NOTHING, '')) : value;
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
    // An architecture decision record has sections of its own.
    const isAdr = kind === 'decision' && this.fields.get('format') === 'adr';
    for (const section of isAdr ? [] : Object.keys(KIND_RULES[kind ?? 'note'].sections)) {
      if (!present.has(sectionName(section)))
        this.problems.push(`the kind ${kind} needs the section "## ${section}"`);
    }
    return kind ?? 'note';
  }

  name(field: string): string | undefined {
    const stated = this.text(field, LIMITS.nameLength);
    if (stated === undefined) return undefined;
    const { data, error } = nameSchema.safeParse(stated);
    if (error) this.problems.push(`${field} ${error.issues[0]?.message}`);
    return data;
  }

  verified(): true | undefined {
    const stated = this.text('verified', LIMITS.nameLength) ?? 'false';
    if (/^(?:true|yes|\d{4}-\d\d-\d\d.*)$/i.test(stated)) return true;
    if (!/^(?:false|no)$/i.test(stated)) this.problems.push('verified must be true, false or a date');
    return undefined;
  }

  links(field: string): string[] | undefined {
    const ids = this.list(field, LIMITS.links, LIMITS.nameLength);
    return ids?.length ? [...new Set(ids)] : undefined;
  }

  /** Those that are well formed, in one spelling. One that names no project is in `home`. */
  refs(refs: string[] | undefined, home: string | undefined): string[] | undefined {
    return refs?.flatMap((typed) => {
      const { project = home, target } = readRef(typed);
      const path = target.replace(/^(?:\.\/)+/, '').replace(/\/{2,}/g, '/');
      const isInside = /^(?![A-Za-z]:\/)[^/#]/.test(path) && !path.split('/').includes('..');
      if (isInside && nameSchema.safeParse(project).success) return `${project}:${path}`;
      const forms = home ? 'project:path, path or path#Symbol' : 'project:path or project:path#Symbol';
      this.problems.push(`the ref "${clip(typed, 80)}" must be ${forms}, with a path inside the project`);
      return [];
    });
  }
}
