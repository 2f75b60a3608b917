import { createRequire } from 'node:module';
import { Language as Grammar, Parser } from 'web-tree-sitter';
import { runtime, startRuntime, withCursor } from './cursor.js';

/** Code that is nested deeper, such as a sum of thousands of terms, is kept as one token. */
const DEEPEST = 500;
const PARSE_MS = 20_000;

/** They only arrange what the tree already shows, and formatters add and drop them. */
const PUNCTUATION = new Set([',', ';', '(', ')', '[', ']', '{', '}', '.', ':', '"', "'"]);

const NONE: Syntax[] = [];

/** A node of a syntax tree, copied out of WebAssembly, where every look at it would be a call. */
export class Syntax {
  /** Keywords and operators too. */
  tokens = NONE;
  /** The named nodes, without comments. */
  children = NONE;
  /** The comments that stand directly before it. */
  comments = NONE;

  constructor(
    readonly type: string,
    readonly field: string | null,
    readonly start: number,
    readonly end: number,
    readonly parent: Syntax | undefined,
    private readonly source: string,
  ) {}

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  get(field: string): Syntax | undefined {
    return this.tokens.find((child) => child.field === field);
  }

  all(field: string): Syntax[] {
    return this.children.filter((child) => child.field === field);
  }

  /** The first child or keyword of a type. */
  find(type: string): Syntax | undefined {
    return this.tokens.find((child) => child.type === type);
  }

  findAll(type: string): Syntax[] {
    return this.children.filter((child) => child.type === type);
  }
}

interface NodeType {
  name: string;
  role: 'named' | 'keyword' | 'comment' | 'punctuation';
}

export class SyntaxParser {
  private static readonly loaded = new Map<string, Promise<SyntaxParser>>();
  private readonly parser = new Parser();
  private readonly types = new Map<number, NodeType>();

  private constructor(private readonly grammar: Grammar) {
    this.parser.setLanguage(grammar);
  }

  static for(name: string): Promise<SyntaxParser> {
    const parser = this.loaded.get(name) ?? this.load(name);
    this.loaded.set(name, parser);
    return parser;
  }

  private static async load(name: string): Promise<SyntaxParser> {
    await startRuntime();
    const file = createRequire(import.meta.url).resolve(
      `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`,
    );
    return new SyntaxParser(await Grammar.load(file));
  }

  /** Syntax errors become `ERROR` nodes, and the rest of the tree stands. */
  parse(source: string): Syntax {
    const end = performance.now() + PARSE_MS;
    this.parser.reset();
    const tree = this.parser.parse(source, null, { progressCallback: () => performance.now() > end });
    if (!tree) throw new Error(`parsing took more than ${PARSE_MS / 1_000} seconds`);
    try {
      const root = new Syntax('file', null, 0, source.length, undefined, source);
      withCursor(tree, (cursor) => this.copyChildren(cursor, root, source, 0));
      return root;
    } finally {
      tree.delete();
    }
  }

  private copyChildren(cursor: number, parent: Syntax, source: string, depth: number): void {
    if (depth > DEEPEST || !runtime._ts_tree_cursor_goto_first_child_wasm(cursor)) return;
    [parent.tokens, parent.children] = [[], []];
    let comments = NONE;
    do {
      const { name, role } = this.typeAt(cursor);
      if (role === 'punctuation') continue;
      const node = new Syntax(
        name,
        this.grammar.fields[runtime._ts_tree_cursor_current_field_id_wasm(cursor)] ?? null,
        runtime._ts_tree_cursor_start_index_wasm(cursor),
        runtime._ts_tree_cursor_end_index_wasm(cursor),
        parent,
        source,
      );
      if (role === 'comment') {
        if (comments === NONE) comments = [];
        comments.push(node);
        continue;
      }
      node.comments = comments;
      comments = NONE;
      parent.tokens.push(node);
      if (role === 'keyword') continue;
      parent.children.push(node);
      if (name !== 'identifier') this.copyChildren(cursor, node, source, depth + 1);
    } while (runtime._ts_tree_cursor_goto_next_sibling_wasm(cursor));
    runtime._ts_tree_cursor_goto_parent_wasm(cursor);
  }

  private typeAt(cursor: number): NodeType {
    const id = runtime._ts_tree_cursor_current_node_type_id_wasm(cursor);
    let type = this.types.get(id);
    if (!type) {
      const name = this.grammar.types[id] || 'ERROR';
      if (name.endsWith('comment') || name === 'line_continuation') type = { name, role: 'comment' };
      else if (runtime._ts_tree_cursor_current_node_is_named_wasm(cursor)) type = { name, role: 'named' };
      else type = { name, role: PUNCTUATION.has(name) ? 'punctuation' : 'keyword' };
      this.types.set(id, type);
    }
    return type;
  }
}
