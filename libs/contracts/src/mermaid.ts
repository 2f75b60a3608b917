const SHAPES: Record<string, [string, string]> = {
  goal: ['([', '])'],
  decision: ['{{', '}}'],
  outcome: ['[[', ']]'],
};

/** Whatever could be syntax or markup becomes an entity code. */
function quoted(text: string): string {
  return `"${text.replace(/\s+/g, ' ').replace(/[^\p{L}\p{M}\p{N} .,/'?!_+-]/gu, (sign) => `#${sign.codePointAt(0)};`)}"`;
}

/** The ids must be this server's, or numbers: they are not quoted. */
export function mermaidOf(
  nodes: { id: string; node_type: string; title: string }[],
  edges: { from_node_id: string; to_node_id: string; edge_type: string }[],
): string {
  return [
    'flowchart TD',
    ...nodes.map(({ id, node_type, title }) => {
      const [open, close] = SHAPES[node_type] ?? ['[', ']'];
      return `${id}${open}${quoted(`${node_type} - ${title}`)}${close}`;
    }),
    ...edges.map(({ from_node_id: from, to_node_id: to, edge_type: type }) =>
      type === 'leads_to'
        ? `${from} --> ${to}`
        : `${from} ${type === 'chosen' ? '==>' : '-.->'}|${type}| ${to}`,
    ),
  ].join('\n  ');
}
