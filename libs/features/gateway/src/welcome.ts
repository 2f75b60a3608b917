/** What a person sees when solo has started. The key is an agent's, never the operator's. */
export function welcome(url: string, home: string, firstKey: string | undefined): string {
  const heading = `\nFleetmind is running at ${url}, with its data in ${home}\n`;
  if (!firstKey) {
    return `${heading}\nTo connect another client to ${url}/mcp, make it a key:\n\n  npx mind key create --name laptop --agents '*'\n\n`;
  }
  const entry = { type: 'http', url: `${url}/mcp`, headers: { Authorization: `Bearer ${firstKey}` } };
  return `${heading}
Connect Claude Code:

  claude mcp add --scope user --transport http fleetmind ${url}/mcp --header "Authorization: Bearer ${firstKey}"

Or paste this into another MCP client's settings:

  ${JSON.stringify({ mcpServers: { fleetmind: entry } })}

This key is shown only once. \`npx mind key create\` makes more.

`;
}
