import { hash } from 'node:crypto';
import type { Syntax } from './syntax.js';

/** Formatters add and drop these around what they hold, which the tree's shape shows anyway. */
const WRAPPERS = new Set([
  'parenthesized_expression',
  'parenthesized_type',
  'formal_parameters',
  'required_parameter',
  'empty_statement',
]);

const QUOTED = /^(?!concatenated).*(string|heredoc|char)/;
const quotedTypes = new Map<string, boolean>();

function isQuoted(type: string): boolean {
  if (!quotedTypes.has(type)) quotedTypes.set(type, QUOTED.test(type));
  return quotedTypes.get(type) === true;
}

export function shortHash(text: string): string {
  return hash('sha1', text, 'hex').slice(0, 16);
}

function isDocstring({ type, tokens }: Syntax): boolean {
  return type === 'expression_statement' && tokens.length === 1 && tokens[0]?.type === 'string';
}

/** The fingerprints of some nodes of a tree. Layout, comments, trailing commas and the kind of quotes do not count. */
export function fingerprints(root: Syntax, wanted: ReadonlySet<Syntax>): Map<Syntax, string> {
  const found = new Map<Syntax, string>();
  const stream: string[] = [];
  const visit = (node: Syntax): void => {
    const from = stream.length;
    if (node.type === 'identifier') stream.push(node.text);
    else if (WRAPPERS.has(node.type)) node.tokens.forEach(visit);
    else if (isQuoted(node.type)) stream.push(node.text.replace(/\\?["']/g, '"'));
    else if (node.tokens.length === 0) stream.push(/^[([{]/.test(node.text) ? bracketed(node) : node.text);
    else if (!isDocstring(node)) {
      stream.push(node.type);
      node.tokens.forEach(visit);
      stream.push(')');
    }
    // Its own fingerprint then stands for it, so that no token is hashed twice.
    if (wanted.has(node)) {
      const fingerprint = shortHash(stream.splice(from).join('\n'));
      found.set(node, fingerprint);
      stream.push(fingerprint);
    }
  };
  root.tokens.forEach(visit);
  return found.set(root, shortHash(stream.join('\n')));
}

/** A node with no tokens is an empty pair of brackets, unless it was too deep to be copied. */
function bracketed(node: Syntax): string {
  return /^[([{]\s*(?:$|[)\]}]|\/[/*]|#)/.test(node.text) ? node.type : node.text;
}
