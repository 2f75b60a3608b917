import MarkdownIt from 'markdown-it';

/** About 250 tokens of English, the length that small embedding models were trained on. */
const SECTION_LENGTH = 1_000;

/** A text with more headings than this is split by length alone, which bounds its number of vectors. */
const MOST_HEADINGS = 100;

// Only the rules that decide what is a heading. Those for quotes and references take quadratic time on some texts.
const parser = new MarkdownIt('commonmark');
parser.block.ruler.enableOnly(['code', 'fence', 'list', 'heading', 'paragraph']);
parser.core.ruler.enableOnly(['block']);

export interface Heading {
  level: number;
  text: string;
  line: number;
}

/** The headings of a text with LF line ends. A `#` inside a code fence is not one. */
export function headingsOf(markdown: string): Heading[] {
  if (!markdown.includes('#')) return [];
  const tokens = parser.parse(markdown, {});
  return tokens.flatMap((token, i) =>
    token.type === 'heading_open' && token.level === 0
      ? [{ level: Number(token.tag.slice(1)), text: tokens[i + 1]?.content ?? '', line: token.map?.[0] ?? 0 }]
      : [],
  );
}

/** Splits at `#` and `##` headings, and a long section into even parts at the ends of sentences or lines. */
export function sectionsOf(markdown: string): string[] {
  const lines = markdown.split('\n');
  const starts = [0, ...headingsOf(markdown).flatMap(({ level, line }) => (level <= 2 ? [line] : []))];
  if (starts.length > MOST_HEADINGS) return splitEvenly(markdown.trim());
  const sections = starts.map((start, i) =>
    lines
      .slice(start, starts[i + 1])
      .join('\n')
      .trim(),
  );
  // A heading with nothing under it says too little to stand alone.
  const substantial = sections.filter((section) => section !== '' && !/^#{1,2} [^\n]*$/.test(section));
  return (substantial.length > 0 ? substantial : [markdown.trim()]).flatMap(splitEvenly);
}

function splitEvenly(section: string): string[] {
  const count = Math.ceil(section.length / SECTION_LENGTH);
  if (count <= 1) return [section];
  const parts = [''];
  for (const sentence of sentencesOf(section)) {
    const current = parts.pop() ?? '';
    const full = current !== '' && current.length + sentence.length / 2 > section.length / count;
    const mayOpen = parts.length + 1 < count || current.length + sentence.length > 1.5 * SECTION_LENGTH;
    parts.push(...(full && mayOpen ? [current, sentence] : [current + sentence]));
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/** Pieces that join back into the text. One with no end in sight is cut at a space, or else anywhere. */
export function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=\n|[.!?] |[。！？])/)
    .flatMap((sentence) => sentence.match(/[^]{1,300}$|[^]{1,300}\s|[^]{1,300}/gu) ?? []);
}
